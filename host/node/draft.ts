import * as is from './checks'
import { SandboxError } from './errors'
import { type FileHunks, groupHunks } from './hunks'
import type { PolicyInForce } from './policy'
import type { WorkspacePath } from './reads'
import type { Session } from './session'
import { transact } from './transactions'
import type { Change, Checkpoint, DraftInfo, FileStat, MergeItem, Outcome } from './types'
import { type Frame, all, one } from './wire/codec'

/** A directory stands for all beneath it. */
export interface Selection {
  only?: readonly WorkspacePath[]
  except?: readonly WorkspacePath[]
}

export interface CommitOptions extends Selection {
  /** Ids from `hunks`, in addition to `only`. */
  hunks?: readonly string[]
  /** Also commit paths that can make the user's own tools run something later. */
  allowHeld?: boolean
}

export interface AtCheckpoint {
  /** Only what this checkpoint changed. */
  checkpoint?: number
}

export interface StatOptions extends Selection, AtCheckpoint {
  /** Fold nothing: give git's own files and ignored ones too. */
  all?: boolean
}

export interface DiffOptions extends StatOptions {
  /** Say that a binary file differs, in place of its patch. */
  briefBinary?: boolean
}

const paths = is.listOf(is.rule('a path', value => is.isData(value) && value.length > 0))
const selection = { only: paths, except: paths }
const checkpoint = is.integer(0, 2 ** 32 - 1)
const checkSelection = is.shape<Selection>(selection)
const checkCommit = is.shape<CommitOptions>({ ...selection, hunks: is.listOf(is.word), allowHeld: is.flag })
const checkAt = is.shape<AtCheckpoint>({ checkpoint })
const checkStat = is.shape<StatOptions>({ ...selection, checkpoint, all: is.flag })
const checkDiff = is.shape<DiffOptions>({ ...selection, checkpoint, all: is.flag, briefBinary: is.flag })
const checkHunks = is.shape<Selection & AtCheckpoint>({ ...selection, checkpoint })
const checkSide = is.shape<AtCheckpoint & { old?: boolean }>({ checkpoint, old: is.flag })

// On the wire, an empty selection is everything.
function checkNotEmpty({ only, hunks }: CommitOptions): void {
  if ((only ?? hunks) && !only?.length && !hunks?.length)
    throw new SandboxError('usage', `options.${only ? 'only' : 'hunks'} selects nothing`)
}

function joined(reply: Frame[]): Buffer {
  return Buffer.concat(all(reply, 'patch_piece').map(piece => piece.text))
}

/** One revision of a draft, and so one approval: it is good once, and not after `setPolicy` or a later
 * change to the draft. Whatever changes the draft gives a new one. */
export class Draft {
  readonly id: string
  readonly revision: string
  readonly info: DraftInfo
  readonly #session: Session
  readonly #shownUnder: PolicyInForce

  /** @internal */
  constructor(session: Session, shownUnder: PolicyInForce, info: DraftInfo) {
    this.#session = session
    this.#shownUnder = shownUnder
    this.id = info.id
    this.revision = info.revision
    this.info = info
  }

  /** All that a commit would do. For a named draft, that is more than its last run changed. */
  async changes(options: AtCheckpoint = {}): Promise<Change[]> {
    checkAt(options, 'options')
    const reply = await this.#session.clerk.query('list_changes', this.#about(options))
    if (!options.checkpoint && one(reply, 'draft_info').revision !== this.revision)
      throw new SandboxError(
        'stale-approval',
        `draft ${this.id} has changed since revision ${this.revision}`,
        {
          remedy: 'sandbox.draft(id) gives it as it is now.',
        },
      )
    return all(reply, 'change_info')
  }

  /** The patch as text. Use `patch` for `git apply`, since a file need not be UTF-8. */
  async diff(options: DiffOptions = {}): Promise<string> {
    return (await this.patch(options)).toString()
  }

  async patch(options: DiffOptions = {}): Promise<Buffer> {
    checkDiff(options, 'options')
    checkNotEmpty(options)
    return joined(await this.#session.reader.query('show_diff', this.#about(options)))
  }

  /** The lines that each file gains and loses. A rename or a fold is one item. */
  async stat(options: StatOptions = {}): Promise<FileStat[]> {
    checkStat(options, 'options')
    checkNotEmpty(options)
    const reply = await this.#session.reader.query('show_diff', { ...this.#about(options), stat: true })
    return all(reply, 'file_stat').map(({ change, ...counts }) => ({ ...change, ...counts }))
  }

  /** The diff by file and hunk. */
  async hunks(options: Selection & AtCheckpoint = {}): Promise<FileHunks[]> {
    checkHunks(options, 'options')
    checkNotEmpty(options)
    return groupHunks(await this.#session.reader.query('list_hunks', this.#about(options)))
  }

  /** The new bytes of a changed file, or with `old` its baseline's. */
  async content(path: WorkspacePath, options: AtCheckpoint & { old?: boolean } = {}): Promise<Buffer> {
    is.data(path, 'path')
    checkSide(options, 'options')
    return joined(await this.#session.reader.query('read_side', { ...this.#about(options), path }))
  }

  async checkpoints(): Promise<Checkpoint[]> {
    return all(await this.#session.clerk.query('list_checkpoints', this.#about({})), 'checkpoint_info')
  }

  /** What is left out stays in the draft; `sandbox.draft(id)` gives that. */
  async commit(options: CommitOptions = {}): Promise<Outcome> {
    checkCommit(options, 'options')
    checkNotEmpty(options)
    const request = { ...this.#about(options), policy: this.#shownUnder.source }
    const outcome = await transact(this.#session, 'commit_draft', request, this.#shownUnder)
    if (!outcome.remaining) this.#session.keeper.forget(this.id)
    this.#session.notify('draft', { id: this.id })
    return outcome
  }

  /** Removes the whole draft, whatever its revision. */
  async discard(...none: []): Promise<void> {
    if ((none as unknown[]).some(given => is.isRecord(given) && ('only' in given || 'except' in given)))
      throw new SandboxError('usage', 'discard takes no options', {
        remedy: 'drop({ only }) removes some paths.',
      })
    await discardDraft(this.#session, this.id)
  }

  /** Takes paths out of the draft. Null if the draft is then gone. */
  async drop(options: Selection): Promise<Draft | null> {
    checkSelection(options, 'options')
    checkNotEmpty(options)
    return this.#next(await this.#session.clerk.ask('drop_paths', this.#about(options)))
  }

  async rewind(to: number): Promise<Draft | null> {
    checkpoint(to, 'checkpoint')
    return this.#next(await this.#session.clerk.ask('rewind_draft', this.#about({ checkpoint: to })))
  }

  /** Brings in what has changed in the workspace since the draft's baselines. */
  async merge(): Promise<{ draft: Draft | null; items: MergeItem[] }> {
    const policy = (await this.#session.present()).source
    const reply = await this.#session.clerk.ask('merge_draft', { ...this.#about({}), policy })
    return { draft: this.#next(reply), items: all(reply, 'merge_item') }
  }

  /** Flushes it to disk now, and not in a moment. */
  async keep(): Promise<void> {
    this.#session.checkOpen()
    await this.#session.keeper.flush(this.id)
  }

  #about<T extends object>(
    options: T & AtCheckpoint,
  ): Omit<T, 'checkpoint'> & { draft: string; revision: string; checkpoint: string | undefined } {
    this.#session.checkOpen()
    return { ...options, draft: this.id, revision: this.revision, checkpoint: options.checkpoint?.toString() }
  }

  #next(reply: Frame[]): Draft | null {
    const info = one(reply, 'draft_info')
    this.#session.notify('draft', { id: this.id })
    return info.id ? new Draft(this.#session, this.#shownUnder, info) : null
  }
}

/** @internal */
export async function discardDraft(session: Session, id: string): Promise<void> {
  session.checkOpen()
  await session.clerk.ask('discard_draft', { draft: id })
  session.keeper.forget(id)
  session.notify('draft', { id })
}
