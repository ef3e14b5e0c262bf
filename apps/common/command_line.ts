// What the commands that come with the package share: their places, their help and their failures.
import { parseArgs } from 'node:util'
import { Sandbox, SandboxError, findPlaces } from 'ycode-sandbox'
import { shown } from './text'

export interface Program {
  name: string
  summary: string
  /** Its own options, each with the word for its value and a line of help. */
  options: Record<string, [value: string, help: string]>
  start: (sandbox: Sandbox, given: Partial<Record<string, string>>) => Promise<void>
}

const PLACES: Program['options'] = {
  workspace: ['DIR', 'the project; by default the enclosing git work tree, or this directory'],
  'state-root': ['DIR', 'where drafts and history are kept; by default that of ysb'],
  policy: ['FILE', 'the policy; by default that of ysb'],
}

function help({ name, summary }: Program, options: Program['options']): string {
  const rows = Object.entries(options).map(
    ([key, [value, text]]) => `  ${`--${key} ${value}`.padEnd(20)}${text}`,
  )
  return [`Usage: ${name} [OPTION]...`, '', summary, '', ...rows].join('\n')
}

function parse(names: string[]): { help?: boolean; given: Partial<Record<string, string>> } {
  const options = Object.fromEntries(names.map(name => [name, { type: 'string' } as const]))
  try {
    const { help, ...given } = parseArgs({ options: { ...options, help: { type: 'boolean' } } }).values
    return { help, given }
  } catch (error) {
    throw new SandboxError('usage', (error as Error).message, { remedy: 'Add --help to see the usage.' })
  }
}

async function start(program: Program): Promise<void> {
  const options = { ...program.options, ...PLACES }
  const { help: wantsHelp, given } = parse(Object.keys(options))
  if (wantsHelp) return console.log(help(program, options))
  const { workspace, stateRoot } = await findPlaces({
    workspace: given.workspace,
    stateRoot: given['state-root'],
  })
  const sandbox = await Sandbox.open({ workspace, stateRoot, policy: given.policy })
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.once(signal, () => void sandbox.close().finally(() => process.exit(0)))
  await program.start(sandbox, given).catch(async (error: unknown) => {
    await sandbox.close()
    throw error
  })
}

export function runProgram(program: Program): void {
  start(program).catch((error: unknown) => {
    const known = error instanceof SandboxError
    console.error(`${program.name}: ${shown(error instanceof Error ? error.message : String(error))}`)
    if (known && error.remedy) console.error(shown(error.remedy))
    process.exitCode = known && error.code === 'usage' ? 2 : 1
  })
}
