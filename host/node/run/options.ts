// A run's options, checked and turned into a request to the drafter.
import { realpath, stat } from 'node:fs/promises'
import { isAbsolute, relative, resolve, sep } from 'node:path'
import * as is from '../checks'
import { SandboxError, ignore } from '../errors'
import { shellArgv, toRolePath } from '../platform'
import type { PolicyInForce } from '../policy'
import { type NetworkRequestListener, type Owner, checkOwner } from '../types'
import { boundOf } from '../wire/codec'
import type { Sent } from '../wire/messages'
import { assignments, callerEnvironment } from './environment'

export interface TerminalSize {
  rows: number
  columns: number
}

/** A chunk never ends inside a UTF-8 character. While a promise that it returns is pending, the command's
 * output waits. */
export type OutputListener = (chunk: Buffer) => unknown

export interface RunOptions {
  /** A line for the shell. Give this or `argv`. */
  command?: string
  argv?: readonly string[]
  /** In the workspace, and relative to it; by default its root. */
  cwd?: string
  /** Variables to set. One that is undefined is left out. */
  env?: Readonly<Record<string, string | undefined>>
  stdin?: string | Uint8Array | AsyncIterable<string | Uint8Array>
  /** By default the policy's, or else two minutes. `Infinity` is 24 days. */
  timeoutMs?: number
  signal?: AbortSignal
  onStdout?: OutputListener
  onStderr?: OutputListener
  /** Gives the command a terminal, whose output all counts as stdout. */
  pty?: boolean | TerminalSize
  /** Host paths to show read-only to this run. */
  allowRead?: readonly string[]
  /** Shows only these toolchains, of those that the policy allows. */
  runtimes?: readonly string[]
  /** A draft that lasts across runs, each of which sees the earlier ones' changes. */
  draft?: string
  /** Lets the command read the real workspace, under the path rules. */
  bridge?: 'workspace-read'
  /** Hosts that this run may reach, besides the policy's. */
  allowHosts?: readonly string[]
  /** Ports of the run to serve on the host's loopback: `3000`, or `'8080:3000'` for another outside. */
  publish?: readonly (number | string)[]
  /** Asked about each other host, while the command waits. */
  onNetworkRequest?: NetworkRequestListener
  owner?: Owner
}

const USUAL_SIZE: TerminalSize = { rows: 24, columns: 80 }
const LONGEST_MS = boundOf('plan_view', 'timeoutMs')

const argument = is.textUpTo(boundOf('plan_view', 'argv'))
const side = is.integer(1, boundOf('resize_run', 'rows'))
/** @internal */
export const checkSize = is.shape<TerminalSize>({ rows: side, columns: side }, ['rows', 'columns'])

function has(value: unknown, method: PropertyKey): boolean {
  return typeof (value as Record<PropertyKey, unknown> | null)?.[method] === 'function'
}

const checkEnvironment: is.Check = (value, name) => {
  if (!is.isRecord(value)) throw is.wrong(name, 'an object', value)
  for (const [key, setting] of Object.entries(value)) {
    if (!/^[^=\0]+$/.test(key)) throw is.wrong(`a name in ${name}`, 'a word without = or NUL', key)
    // The value may be a secret, so it is not shown.
    if (setting !== undefined && !is.isText(setting))
      throw new SandboxError('usage', `${name}.${key} must be a string without NUL`)
  }
}

const checkMembers = is.shape<RunOptions>({
  command: argument,
  argv: is.listOf(argument, 1),
  cwd: is.text,
  env: checkEnvironment,
  stdin: is.rule(
    'a string, a Buffer or a stream',
    value => is.isData(value) || has(value, Symbol.asyncIterator),
  ),
  timeoutMs: is.rule('a number above 0', value => typeof value === 'number' && value > 0),
  signal: is.rule(
    'an AbortSignal',
    value => has(value, 'addEventListener') && 'aborted' in (value as object),
  ),
  onStdout: is.callback,
  onStderr: is.callback,
  pty: (value, name) => (is.isRecord(value) ? checkSize : is.flag)(value, name),
  allowRead: is.listOf(is.word),
  runtimes: is.listOf(is.word),
  draft: is.word,
  bridge: is.rule("'workspace-read'", value => value === 'workspace-read'),
  allowHosts: is.listOf(is.word),
  publish: is.listOf(is.rule('a port', value => typeof value === 'number' || is.isText(value))),
  onNetworkRequest: is.callback,
  owner: checkOwner,
})

/** @internal */
export function checkRunOptions(options: RunOptions): void {
  checkMembers(options, 'options')
  if ((options.command === undefined) === (options.argv === undefined))
    throw new SandboxError('usage', 'options must have either command or argv, and not both')
  if (options.argv) is.word(options.argv[0], 'options.argv[0]')
  else is.word(options.command, 'options.command')
}

/** @internal They are read a moment after the call, when the caller may have changed them for the next. */
export function copyOf(options: RunOptions): RunOptions {
  const { argv, env, pty, allowRead, allowHosts, publish, runtimes, owner } = options
  return {
    ...options,
    argv: argv?.slice(),
    env: env && { ...env },
    pty: typeof pty === 'object' ? { ...pty } : pty,
    allowRead: allowRead?.slice(),
    allowHosts: allowHosts?.slice(),
    publish: publish?.slice(),
    runtimes: runtimes?.slice(),
    owner: owner && { ...owner },
  }
}

/** @internal The drafter would take a directory outside the workspace for its root, and run there. */
export async function directoryOf(workspace: string, { cwd = '', draft }: RunOptions): Promise<string> {
  const given = resolve(workspace, cwd)
  const directory = await realpath(given).catch(() => given)
  const below = relative(workspace, directory)
  const inside = below.split(sep)[0] !== '..' && !isAbsolute(below)
  // A named draft may have directories that the workspace has not.
  if (inside && (draft ?? (await stat(directory).catch(ignore))?.isDirectory())) return directory
  throw is.wrong('options.cwd', 'a directory in the workspace', cwd)
}

/** @internal */
export function planOf(options: RunOptions, policy: PolicyInForce, directory: string): Sent['plan_view'] {
  const size = options.pty === true ? USUAL_SIZE : options.pty || undefined
  return {
    policy: policy.source,
    owner: options.owner,
    argv: options.argv ?? shellArgv(options.command ?? ''),
    directory: toRolePath(directory),
    callerEnvironment: callerEnvironment(),
    environment: assignments(options.env),
    allowRead: options.allowRead?.map(path => (path.startsWith('~/') ? path : toRolePath(resolve(path)))),
    timeoutMs: Math.min(Math.ceil(options.timeoutMs ?? policy.timeoutMs), LONGEST_MS),
    runtimes: options.runtimes,
    narrowsRuntimes: options.runtimes !== undefined,
    draft: options.draft,
    bridge: options.bridge,
    allowHosts: options.allowHosts,
    publish: options.publish?.map(String),
    asksForHosts: options.onNetworkRequest !== undefined,
    keepOutput: true,
    streamOutput: Boolean(options.onStdout ?? options.onStderr),
    pty: size !== undefined,
    rows: size?.rows,
    columns: size?.columns,
  }
}
