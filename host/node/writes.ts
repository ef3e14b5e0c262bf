// The file tools that write. A write is a draft of one file, which is approved and committed at once.
import * as is from './checks'
import { Draft } from './draft'
import { type Edit, applyEdit } from './edit'
import { SandboxError, ignore } from './errors'
import { Queue } from './queue'
import { type WorkspacePath, readFile } from './reads'
import { abandon } from './run/lane'
import type { Session } from './session'
import { type Change, type Owner, checkOwner } from './types'
import { all, boundOf, one } from './wire/codec'

export interface WriteOptions {
  /** Asked after the file's baseline is taken. Anything but `true` refuses the write. */
  approve?: (changes: Change[], draft: Pick<Draft, 'diff' | 'hunks'>) => boolean | Promise<boolean>
  allowHeld?: boolean
  /** Writes to this named draft, as its next checkpoint, and not to the workspace. */
  draft?: string
  owner?: Owner
}

export interface WriteResult {
  /** Null if the file already had these bytes, or if the write went to a named draft. */
  transaction: string | null
  /** The named draft that it went to, unless that has never had a change. */
  draft?: Draft
  changes: Change[]
  notes: string[]
  auditFailed: boolean
}

interface Write {
  tool: 'writeFile' | 'editFile'
  path: WorkspacePath
  options: WriteOptions
  /** Called once the baseline is taken, so that an edit made meanwhile is a conflict and is not lost. */
  content: () => Uint8Array | Promise<Uint8Array>
}

interface Prepared {
  draft: Draft
  changes: Change[]
}

const PIECE_BYTES = boundOf('write_piece', 'data')

const checkOptions = is.shape<WriteOptions>({
  approve: is.callback,
  allowHeld: is.flag,
  draft: is.word,
  owner: checkOwner,
})
const checkEdit = is.shape<Edit>(
  {
    oldText: is.rule('a string that is not empty', value => typeof value === 'string' && value !== ''),
    newText: is.rule('a string', value => typeof value === 'string'),
    replaceAll: is.flag,
  },
  ['oldText', 'newText'],
)

/** @internal */
export class Writes {
  /** One at a time, so that edits of one file build on each other. None waits for another's approval. */
  private readonly queue = new Queue()
  private readonly undecided = new Set<string>()

  constructor(private readonly session: Session) {}

  async writeFile(
    path: WorkspacePath,
    data: string | Uint8Array,
    options: WriteOptions,
  ): Promise<WriteResult> {
    is.data(data, 'data')
    const bytes = typeof data === 'string' ? Buffer.from(data) : data
    return this.perform({ tool: 'writeFile', path, options, content: () => bytes })
  }

  async editFile(path: WorkspacePath, edit: Edit, options: WriteOptions): Promise<WriteResult> {
    checkEdit(edit, 'edit')
    const content = async (): Promise<Buffer> =>
      applyEdit(
        await readFile(this.session, path, { draft: options.draft }),
        edit,
        Buffer.from(path).toString(),
      )
    return this.perform({ tool: 'editFile', path, options, content })
  }

  async close(): Promise<void> {
    await this.queue.add(() => Promise.all([...this.undecided].map(id => this.discard(id))))
  }

  private async perform(write: Write): Promise<WriteResult> {
    is.data(write.path, 'path')
    checkOptions(write.options, 'options')
    this.session.checkOpen()
    if (write.options.approve) return this.decide(write, await this.queue.add(() => this.prepare(write)))
    return this.queue.add(async () => this.decide(write, await this.prepare(write)))
  }

  private async prepare({ tool, path, options, content }: Write): Promise<Prepared> {
    const { session } = this
    const policy = await session.present()
    const begun = await session.drafter.query('begin_write', {
      policy: policy.source,
      owner: options.owner,
      workspaceId: session.workspaceId,
      draft: options.draft,
      tool,
      path: Buffer.from(path),
    })
    const { runId } = one(begun, 'write_begun')
    const drafter = await session.drafter.get()
    try {
      const bytes = await content()
      for (let at = 0; at < bytes.length; at += PIECE_BYTES)
        await drafter.ask('write_piece', { runId, data: bytes.subarray(at, at + PIECE_BYTES) })
    } catch (error) {
      await abandon(drafter, runId)
      throw error
    }
    const sealed = await drafter.ask('seal_draft', { result: { runId } })
    const draft = new Draft(session, policy, one(sealed, 'draft_info'))
    if (draft.id && !draft.info.named) this.undecided.add(draft.id)
    return { draft, changes: all(sealed, 'change_info') }
  }

  private async decide({ options, path }: Write, { draft, changes }: Prepared): Promise<WriteResult> {
    const uncommitted = { transaction: null, changes, notes: draft.info.notes, auditFailed: false }
    if (!draft.id) return uncommitted
    try {
      const { approve, allowHeld } = options
      // A dialog's answer, or the word "no", is truthy too.
      if (approve && changes.length && ((await approve(changes, draft)) as unknown) !== true)
        throw new SandboxError('refused', 'the write was not approved', {
          paths: [Buffer.from(path).toString()],
        })
      if (draft.info.named) {
        this.session.notify('draft', { id: draft.id })
        return { ...uncommitted, draft }
      }
      const { transaction, notes, auditFailed } = await draft.commit({ allowHeld })
      this.undecided.delete(draft.id)
      return { transaction, changes, notes: [...draft.info.notes, ...notes], auditFailed }
    } catch (error) {
      await (draft.info.named ? draft.rewind(draft.info.checkpoint - 1) : this.discard(draft.id))
      throw error
    }
  }

  private async discard(id: string): Promise<void> {
    if (this.undecided.delete(id)) await this.session.clerk.ask('discard_draft', { draft: id }).catch(ignore)
  }
}
