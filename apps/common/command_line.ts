// What the commands that come with the package share: their places, their help and their failures.
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { Sandbox, SandboxError, findPlaces } from 'ycode-sandbox'
import { version } from '../../package.json'
import { PolicyFile } from './policy_file'
import { shown } from './text'

export interface Program {
  name: string
  summary: string
  /** Its own options, each with the word for its value and a line of help. */
  options: Record<string, [value: string, help: string]>
  start: (sandbox: Sandbox, policy: PolicyFile, given: Partial<Record<string, string>>) => Promise<void>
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

function parse(names: string[]): {
  help?: boolean
  version?: boolean
  given: Partial<Record<string, string>>
} {
  const options = Object.fromEntries(names.map(name => [name, { type: 'string' } as const]))
  try {
    const flags = { help: { type: 'boolean', short: 'h' }, version: { type: 'boolean' } } as const
    const { help, version, ...given } = parseArgs({ options: { ...options, ...flags } }).values
    return { help, version, given }
  } catch (error) {
    throw new SandboxError('usage', (error as Error).message, { remedy: 'Add --help to see the usage.' })
  }
}

async function start(program: Program): Promise<void> {
  const options = { ...program.options, ...PLACES }
  const { help: wantsHelp, version: wantsVersion, given } = parse(Object.keys(options))
  if (wantsHelp) return console.log(help(program, options))
  if (wantsVersion) return console.log(`${program.name} ${version}`)
  const { workspace, stateRoot, policyPlace } = await findPlaces({
    workspace: given.workspace,
    stateRoot: given['state-root'],
  })
  const sandbox = await Sandbox.open({ workspace, stateRoot, policy: given.policy })
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.once(signal, () => void sandbox.close().finally(() => process.exit(0)))
  const policy = new PolicyFile(sandbox, resolve(given.policy ?? policyPlace), given.policy !== undefined)
  try {
    await policy.follow()
    await program.start(sandbox, policy, given)
  } catch (error) {
    await sandbox.close()
    throw error
  }
}

export function runProgram(program: Program): void {
  start(program).catch((error: unknown) => {
    const known = error instanceof SandboxError
    console.error(`${program.name}: ${shown(error instanceof Error ? error.message : String(error))}`)
    if (known && error.remedy) console.error(shown(error.remedy))
    process.exitCode = known && error.code === 'usage' ? 2 : 1
  })
}
