import type { Role, Tap } from '../roles/role'
import type { Session } from '../session'
import type { Denial } from '../types'
import type { Frame } from '../wire/codec'
import type { Received } from '../wire/messages'

/** @internal The drafter cannot reach the journal, so its denial is passed on, even if sealing then fails. */
export async function seal(
  session: Session,
  drafter: Role,
  ended: Received['run_result'],
  keepView: boolean,
): Promise<Frame[]> {
  const denials: Denial[] = []
  const hear: Tap = frame => {
    if (frame.name === 'denial') denials.push(frame.as('denial'))
    return false
  }
  try {
    return await drafter.ask('seal_draft', { result: { ...ended, output: {}, errors: {} }, keepView }, hear)
  } finally {
    for (const { code, message } of denials)
      await session.journal
        .query('record_refusal', { runId: ended.runId, code, message })
        .catch(() => (ended.auditFailed = true))
  }
}
