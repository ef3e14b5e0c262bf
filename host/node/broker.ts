// What the journal has of a run's reads through the bridge.
import { rule } from './checks'
import type { Session } from './session'
import { all } from './wire/codec'
import type { Received } from './wire/messages'

/** `maintain broker-operation --json`. One with no final record has the state `unknown`. */
export type BrokerOperation = Omit<Received['operation_info'], 'record'> &
  Omit<Received['operation_record'], 'sha256'> & { sha256: string }

/** @internal */
export const checkUuid = rule(
  'a UUID',
  value => typeof value === 'string' && /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value),
)

/** @internal With no `requestId`, all of the run's. */
export async function findOperations(
  session: Session,
  runId: string,
  requestId = '',
): Promise<BrokerOperation[]> {
  session.checkOpen()
  const reply = await session.journal.query('find_operations', { runId, requestId })
  return all(reply, 'operation_info').map(({ record, ...run }) => {
    return { ...run, ...record, sha256: record.sha256.toString('hex') }
  })
}
