import type { Received } from './wire/messages'

type HostCode = 'cancelled' | 'closed' | 'refused' | 'no-match' | 'several-matches'
export type ErrorCode = Received['failure_frame']['code'] | HostCode

export interface ErrorDetails {
  remedy?: string
  paths?: string[]
  pathsBase64?: string[]
  cause?: unknown
}

export class SandboxError extends Error {
  readonly code: ErrorCode
  /** What to do about it; may be empty. */
  readonly remedy: string
  /** The workspace paths that it is about. */
  declare readonly paths?: string[]
  /** The same paths' bytes, if any of them is not UTF-8. */
  declare readonly pathsBase64?: string[]

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, 'cause' in details ? { cause: details.cause } : {})
    this.code = code
    this.remedy = details.remedy ?? ''
    if (details.paths?.length) this.paths = details.paths
    if (details.pathsBase64) this.pathsBase64 = details.pathsBase64
  }

  /** The `error` of `ysb --json`. */
  toJSON(): { code: ErrorCode; message: string; remedy: string; paths?: string[] } {
    return { code: this.code, message: this.message, remedy: this.remedy, paths: this.paths }
  }
}
SandboxError.prototype.name = 'SandboxError'

/** @internal */
export function hasCode(error: unknown, code: ErrorCode): error is SandboxError {
  return error instanceof SandboxError && error.code === code
}

/** @internal */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** @internal */
export function closedError(): SandboxError {
  return new SandboxError('closed', 'the sandbox is closed', { remedy: 'Open it again with Sandbox.open.' })
}

/** @internal For work whose failure changes no outcome. */
export function ignore(): undefined {
  return undefined
}
