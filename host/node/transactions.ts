// Requests that change the workspace, and the history of them.
import { SandboxError, hasCode, ignore } from './errors'
import type { PolicyInForce } from './policy'
import type { Session } from './session'
import type { Outcome, TransactionInfo } from './types'
import { type Frame, all, encode, one } from './wire/codec'
import type { Received, Sent } from './wire/messages'

export interface Operation {
  path: string
  pathBase64?: string
  /** Null where the path did not exist. */
  before: FileVersion | null
  after: FileVersion | null
}

export interface FileVersion {
  kind: Received['file_state']['kind']
  mode: number
  size: number
  /** A symlink's. */
  target: string
  /** In hex: SHA-256, or XXH128 for a large file. */
  digest: string
}

const PHASES = { commit_draft: 'committing', undo: 'undoing', redo: 'redoing' } as const

async function recoverNow(session: Session, keepCurrent: boolean): Promise<Outcome | null> {
  session.notify('progress', { phase: 'recovering' })
  const [outcome = null] = all(await session.writer.query('recover', { keepCurrent }), 'outcome')
  if (outcome) session.notify('transaction', outcome)
  return outcome
}

/** @internal */
export function recover(session: Session, keepCurrent = false): Promise<Outcome | null> {
  return session.turns.add(() => recoverNow(session, keepCurrent))
}

async function send(session: Session, request: Buffer): Promise<Outcome> {
  const writer = await session.writer.get()
  const reply: Frame[] = []
  try {
    await writer.relay(request, frame => frame.name === 'outcome' && reply.push(frame) > 0)
  } catch (cause) {
    // The outcome was recorded before it was sent, so nothing that follows it can take it back.
    if (reply.length) return one(reply, 'outcome')
    const died = hasCode(cause, 'role-died')
    // Otherwise the next run could see half of the change.
    if (died || hasCode(cause, 'recovery-required')) await recoverNow(session, false).catch(ignore)
    if (!died) throw cause
    throw new SandboxError('role-died', `the outcome is unknown: ${cause.message}`, {
      remedy: 'sandbox.log() says what became of it.',
      cause,
    })
  }
  return one(reply, 'outcome')
}

/** @internal `approvedUnder` must still be the policy when the request's turn comes. */
export function transact<N extends keyof typeof PHASES>(
  session: Session,
  name: N,
  body: Sent[N],
  approvedUnder?: PolicyInForce,
): Promise<Outcome> {
  session.checkOpen()
  const request = encode(name, body)
  return session.turns.add(async () => {
    if (approvedUnder) session.checkStillInForce(approvedUnder)
    await session.installation.verify()
    session.notify('progress', { phase: PHASES[name], ...('draft' in body && { draft: String(body.draft) }) })
    const outcome = await send(session, request)
    session.notify('transaction', outcome)
    return outcome
  })
}

/** @internal */
export async function findTransactions(
  session: Session,
  query: Sent['find_transactions'],
): Promise<TransactionInfo[]> {
  session.checkOpen()
  return all(await session.journal.query('find_transactions', query), 'transaction').map(each => each.info)
}

function versionOf({ kind, mode, size, target, digest }: Received['file_state']): FileVersion | null {
  return kind === 'absent' ? null : { kind, mode, size, target, digest: digest.toString('hex') }
}

/** @internal */
export async function listOperations(session: Session, transaction: string): Promise<Operation[]> {
  const reply = await session.writer.query('list_operations', { transaction })
  return all(reply, 'operation').map(({ path, pathBase64, from, to }) => {
    return { path, ...(pathBase64 && { pathBase64 }), before: versionOf(from), after: versionOf(to) }
  })
}
