import { Draft } from '../draft'
import type { PolicyInForce } from '../policy'
import type { Session } from '../session'
import type { Change, Denial, Isolation } from '../types'
import { type Frame, all, one } from '../wire/codec'
import type { Received } from '../wire/messages'

/** The report of `ysb run`, with the output and the draft itself. */
export interface RunResult {
  runId: string
  /** As a shell would give it: 128 + N for signal N, 124 after a timeout, 127 if not found. */
  exitCode: number
  signal: number | null
  timedOut: boolean
  cancelled: boolean
  /** Why the command could not be executed. */
  problem: string | null
  durationMs: number
  /** Past the policy's `limits.outputBytes`, the head and the tail, with a line that says what was cut. */
  stdout: string
  stderr: string
  /** How many bytes were cut from each. */
  dropped: { stdout: number; stderr: number }
  truncated: boolean
  draft: Draft | null
  revision: string | null
  /** What this run changed. */
  changes: Change[]
  /** Always null, since a run commits nothing. */
  transaction: null
  notes: string[]
  denials: Denial[]
  isolation: Isolation
  auditFailed: boolean
}

function textOf({ text, dropped, cutAt }: Received['kept_output']): string {
  if (!dropped) return text.toString()
  return `${text.toString('utf8', 0, cutAt)}\n[${dropped} bytes cut]\n${text.toString('utf8', cutAt)}`
}

/** @internal `sealed` is the reply to `seal_draft`. */
export function resultOf(
  session: Session,
  policy: PolicyInForce,
  ended: Received['run_result'],
  sealed: Frame[],
): RunResult {
  const info = one(sealed, 'draft_info')
  const denials = all(sealed, 'denial')
  return {
    runId: ended.runId,
    exitCode: ended.exitCode,
    signal: ended.signal || null,
    timedOut: ended.timedOut,
    cancelled: ended.cancelled,
    problem: ended.problem || null,
    durationMs: ended.durationMs,
    stdout: textOf(ended.output),
    stderr: textOf(ended.errors),
    dropped: { stdout: ended.output.dropped, stderr: ended.errors.dropped },
    truncated: ended.output.dropped + ended.errors.dropped > 0,
    draft: info.id ? new Draft(session, policy, info) : null,
    revision: info.id ? info.revision : null,
    changes: all(sealed, 'change_info'),
    transaction: null,
    notes: info.notes,
    denials: ended.denial.code ? [ended.denial, ...denials] : denials,
    isolation: ended.isolation,
    auditFailed: ended.auditFailed,
  }
}
