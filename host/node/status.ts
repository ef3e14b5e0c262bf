// What `maintain` says of an installation and of this machine.
import { SandboxError } from './errors'
import type { Installation } from './installation'
import type { Places } from './places'
import { type Failure, consult } from './programs'
import type { Received } from './wire/messages'

export type Finding = Received['finding']

/** `maintain status --json`. Of a broken installation, it has only `installed` and `error`. */
export interface Status {
  installed: boolean
  error?: Failure
  version?: string
  protocol?: number
  sources?: string
  directory?: string
  components?: { name: string; path: string; sha256: string; ok: boolean; problem: string | null }[]
  durable?: boolean | null
  /** What has not been verified on this platform. */
  caveat?: string
  stateRoot?: { path: string; durable: boolean } | null
  workspace?: { path: string; durable: boolean } | null
}

/** `maintain self-test --json`. */
export interface SelfTest {
  ok: boolean
  durable: boolean
  failedStep: string | null
  cause: string | null
  steps: { name: string; guarantee: number; claim: string; state: 'passed' | 'failed' | 'skipped' }[]
  error?: Failure
}

/** @internal */
export function placeWords(places: Places): string[] {
  return ['--state-root', places.stateRoot, '--workspace', places.workspace]
}

/** @internal A broken installation's `maintain` is not executed, so the host says what it found. */
export async function statusOf(
  installation: Installation | Promise<Installation>,
  words: string[],
): Promise<Status> {
  try {
    return await consult<Status>(await installation, 'maintain', ['status', ...words])
  } catch (error) {
    if (error instanceof SandboxError && error.code === 'component')
      return { installed: false, error: error.toJSON() }
    throw error
  }
}

/** @internal */
export function selfTest(installation: Installation, words: string[]): Promise<SelfTest> {
  return consult<SelfTest>(installation, 'maintain', ['self-test', ...words])
}
