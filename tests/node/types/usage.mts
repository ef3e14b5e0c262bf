// Only compiled: the published declarations are whole, and as strict as the checks at run time.
import { Sandbox, SandboxError } from 'ycode-sandbox'

await using sandbox = await Sandbox.open({ workspace: '.', policy: { filesystem: { denyRead: ['a'] } } })
const run = await sandbox.run({ command: 'true', onStdout: chunk => process.stdout.write(chunk) })
const transaction: string | undefined = (await run.draft?.commit({ only: ['a'] }))?.transaction
await sandbox
  .undo(transaction)
  .catch((error: unknown) => error instanceof SandboxError && error.code === 'conflict')
sandbox.on('progress', ({ phase }) => phase === 'running')

// @ts-expect-error An unknown option
await sandbox.run({ command: 'true', timeout: 1 })
// @ts-expect-error An approval has to answer
await sandbox.writeFile('a', '', { approve: () => undefined })
// @ts-expect-error An unknown kind of change
run.changes.some(change => change.op === 'move')
