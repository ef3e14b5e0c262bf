// What the security centre's page can ask. It names things by their ids, and never by a path.
import type { Hunk } from '../hunks'
import type { Finding, SelfTest, Status } from '../status'
import type { Change, DraftInfo, Isolation, MergeItem, Outcome, Owner, TransactionInfo } from '../types'

/** Members that are false, zero or empty are left out. A change's id is its place in the list. */
export type BriefChange = Pick<Change, 'path' | 'op' | 'kind'> & Partial<Change>

export interface Pulse {
  workspace: string
  drafts: DraftInfo[]
  needsRecovery: boolean
}

export interface Review {
  info: DraftInfo
  changes: BriefChange[]
}

export interface FileView {
  hunks: Hunk[]
  /** The hunks are against the file that it was renamed from. With none, the two are the same. */
  sinceRename?: boolean
  /** As data: URLs. */
  images: { old?: string; new?: string }
  tooLarge: boolean
}

/** Without `changes` and `hunks`, everything. A directory's change stands for all beneath it. */
export interface Choice {
  changes?: number[]
  hunks?: string[]
  allowHeld?: boolean
}

/** A run, a transaction, or an attempt at one that was refused. */
export interface Moment {
  kind: 'run' | 'transaction' | 'refusal'
  id: string
  time: string | null
  command: string
  owner: Owner
  state: string
  exitCode?: number
  refusals: string[]
  transaction?: TransactionInfo
}

export interface Health {
  status: Status
  /** Of a run that was just tried, or why it could not be. */
  isolation: Isolation | string
  undoBytes: number
  draftBytes: number
  leftovers: Finding[]
}

/** `window.ycode.centre`. A call rejects with a plain `{ code, message, remedy, paths }`. */
export interface CentreApi {
  pulse(): Promise<Pulse>
  review(draft: string): Promise<Review>
  file(draft: string, revision: string, change: number): Promise<FileView>
  commit(draft: string, revision: string, choice: Choice): Promise<Outcome>
  merge(draft: string, revision: string): Promise<MergeItem[]>
  discard(draft: string, revision: string): Promise<void>
  history(limit: number): Promise<Moment[]>
  paths(transaction: string): Promise<{ path: string; op: Change['op'] }[]>
  undo(transaction: string): Promise<Outcome>
  redo(transaction: string): Promise<Outcome>
  recover(): Promise<Outcome | null>
  health(): Promise<Health>
  selfTest(): Promise<SelfTest>
  cleanUp(): Promise<Finding[]>
  policy(): Promise<{ text: string; editable: boolean }>
  checkPolicy(text: string): Promise<void>
  /** `base` is the text that the edit started from. */
  setPolicy(text: string, base: string): Promise<void>
}
