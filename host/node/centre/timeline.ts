// Runs, transactions and refusals in one list.
import type { Sandbox } from '../sandbox'
import type { AuditEntry } from '../types'
import type { Moment } from './api'

/** The owner of the run by which the page learns the isolation. That is no work of anyone's. */
export const PROBE = { sessionId: 'security-centre' }

const ATTEMPTS = new Set(['commit', 'undo', 'redo'])
const SUCCESSES = new Set(['committed', 'undone', 'redone'])

function fromAudit(entries: AuditEntry[]): Moment[] {
  const runs = new Map<string, Moment>()
  const refused: Moment[] = []
  for (const { event, runId, time, command, owner, outcome, exitCode, refusal } of entries) {
    const base = { time, command, owner, refusals: [] }
    if (event === 'run-started' && owner.sessionId !== PROBE.sessionId)
      runs.set(runId, { ...base, kind: 'run', id: runId, state: 'unknown' })
    const run = runs.get(runId)
    if (run && event === 'run-ended') Object.assign(run, { state: outcome, exitCode })
    if (run && refusal && !run.refusals.includes(refusal)) run.refusals.push(refusal)
    if (ATTEMPTS.has(event) && !SUCCESSES.has(outcome))
      refused.push({
        ...base,
        kind: 'refusal',
        id: `${event} ${time ?? ''}`,
        state: event,
        refusals: [outcome],
      })
  }
  return [...runs.values(), ...refused].filter(moment => moment.state !== 'not-started').reverse()
}

/** A moment takes a few entries and some entries make none, so more are read until there are enough. */
async function newestFromAudit(sandbox: Sandbox, wanted: number): Promise<Moment[]> {
  for (let limit = wanted * 4; ; limit *= 4) {
    const entries = await sandbox.audit({ limit: Math.min(limit, 2 ** 31) })
    const moments = fromAudit(entries)
    if (moments.length >= wanted || entries.length < limit) return moments
  }
}

/** @internal Newest first. */
export async function timeline(sandbox: Sandbox, limit: number): Promise<Moment[]> {
  const [transactions, others] = await Promise.all([sandbox.log({ limit }), newestFromAudit(sandbox, limit)])
  const moments = transactions.map((transaction): Moment => {
    const { id, created, command, owner, state } = transaction
    return { kind: 'transaction', id, time: created, command, owner, state, refusals: [], transaction }
  })
  const timeOf = (moment: Moment): number => Date.parse(moment.time ?? '') || 0
  return [...moments, ...others].sort((one, other) => timeOf(other) - timeOf(one)).slice(0, limit)
}
