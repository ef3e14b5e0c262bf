// What the roles report, under its public names. The members are those of `ysb --json`.
import { shape, textUpTo } from './checks'
import type { SandboxError } from './errors'
import { boundOf } from './wire/codec'
import type { Received } from './wire/messages'

export type Change = Received['change_info']
export type FileStat = Change & Omit<Received['file_stat'], 'change'>
export type DraftInfo = Received['draft_info']
export type Checkpoint = Received['checkpoint_info']
export type MergeItem = Received['merge_item']
export type Outcome = Received['outcome']
export type TransactionInfo = Received['transaction_info']
export type RunInfo = Received['run_info']
export type AuditEntry = Received['audit_entry']
export type Denial = Received['denial']
export type Isolation = Received['isolation']
export type Explanation = Received['explanation']

/** The caller's own ids for a piece of work. They are recorded in the journal. */
export interface Owner {
  sessionId?: string
  runId?: string
  toolCallId?: string
}

const id = textUpTo(boundOf('owner', 'sessionId'))
/** @internal */
export const checkOwner = shape<Owner>({ sessionId: id, runId: id, toolCallId: id })

export interface Progress {
  phase: 'surveying' | 'running' | 'sealing' | 'committing' | 'undoing' | 'redoing' | 'recovering'
  /** From `running` on. */
  runId?: string
  owner?: Owner
  draft?: string
}

export interface SandboxEvents {
  progress: Progress
  /** A run has ended, and its draft is sealed. */
  run: { runId: string; exitCode: number; draft: string | null; denials: Denial[]; owner?: Owner }
  /** A draft was made, changed or removed through this sandbox. */
  draft: { id: string }
  transaction: Outcome
  policy: { fingerprint: string }
  'role-died': { role: string; error: SandboxError }
}

/** A connection to a host that the policy neither allows nor denies. */
export interface NetworkRequest {
  host: string
  port: number
  runId: string
  /** Aborted when the run ends, after which an answer is of no use. */
  signal: AbortSignal
}

/** The connection waits for the answer. Only `true` allows it, and either holds for the rest of the run. */
export type NetworkRequestListener = (request: NetworkRequest) => boolean | Promise<boolean>
