// The file tools that write. A write is a draft of one file, which is approved and committed at once.
import * as is from './checks'
import { Draft } from './draft'
import { type Edit, applyEdit } from './edit'
import { SandboxError, ignore } from './errors'
import type { PolicyInForce } from './policy'
import { Queue } from './queue'
import { type WorkspacePath, readFile } from './reads'
import type { Role } from './roles/role'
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
  content: (write: Write) => Uint8Array | Promise<Uint8Array>
}

interface Begun {
  drafter: Role
  runId: string
}

interface Prepared {
  policy: PolicyInForce
  draft: Draft
  changes: Change[]
  /** A write that is never sealed. It keeps a named draft busy, so that nothing builds on an undecided one. */
  hold?: Begun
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

async function letGo({ hold }: Prepared): Promise<void> {
  if (hold) await abandon(hold.drafter, hold.runId)
}

/** @internal */
export class Writes {
  /** One at a time, so that edits of one file build on each other. None waits for another's approval. */
  private readonly queue = new Queue()
  private readonly undecided = new Set<Prepared>()

  constructor(private readonly session: Session) {}

  async writeFile(
    path: WorkspacePath,
    data: string | Uint8Array,
    options: WriteOptions,
  ): Promise<WriteResult> {
    is.data(data, 'data')
    const bytes = Buffer.from(data)
    return this.perform({ tool: 'writeFile', path, options, content: () => bytes })
  }

  async editFile(path: WorkspacePath, edit: Edit, options: WriteOptions): Promise<WriteResult> {
    checkEdit(edit, 'edit')
    const wanted = { ...edit }
    const content = async ({ path, options: { draft } }: Write): Promise<Buffer> =>
      applyEdit(await readFile(this.session, path, { draft }), wanted, Buffer.from(path).toString())
    return this.perform({ tool: 'editFile', path, options, content })
  }

  async close(): Promise<void> {
    await this.queue.add(() => Promise.allSettled([...this.undecided].map(each => this.withdraw(each))))
  }

  private async perform({ tool, path, options, content }: Write): Promise<WriteResult> {
    is.data(path, 'path')
    checkOptions(options, 'options')
    this.session.checkOpen()
    // By its turn, the caller may have changed its arguments for the next call.
    const write = {
      tool,
      content,
      path: Buffer.from(path),
      options: { ...options, owner: { ...options.owner } },
    }
    if (write.options.approve) return this.decide(write, await this.queue.add(() => this.prepare(write)))
    return this.queue.add(async () => this.decide(write, await this.prepare(write)))
  }

  private async begin({ tool, path, options }: Write, policy: PolicyInForce): Promise<Begun> {
    const { session } = this
    const begun = await session.drafter.query('begin_write', {
      policy: policy.source,
      owner: options.owner,
      workspaceId: session.workspaceId,
      draft: options.draft,
      tool,
      path: Buffer.from(path),
    })
    return { drafter: await session.drafter.get(), runId: one(begun, 'write_begun').runId }
  }

  private async prepare(write: Write): Promise<Prepared> {
    const policy = await this.session.present()
    const { drafter, runId } = await this.begin(write, policy)
    try {
      const bytes = await write.content(write)
      for (let at = 0; at < bytes.length; at += PIECE_BYTES)
        await drafter.ask('write_piece', { runId, data: bytes.subarray(at, at + PIECE_BYTES) })
    } catch (error) {
      await abandon(drafter, runId)
      throw error
    }
    const sealed = await drafter.ask('seal_draft', { result: { runId } })
    const draft = new Draft(this.session, policy, one(sealed, 'draft_info'))
    const prepared: Prepared = { policy, draft, changes: all(sealed, 'change_info') }
    if (!prepared.changes.length) return prepared
    this.undecided.add(prepared)
    if (draft.info.named && write.options.approve)
      prepared.hold = await this.begin(write, policy).catch(ignore)
    return prepared
  }

  private async decide({ options, path }: Write, prepared: Prepared): Promise<WriteResult> {
    const { draft, changes } = prepared
    const { approve, allowHeld } = options
    const uncommitted = { transaction: null, changes, notes: draft.info.notes, auditFailed: false }
    if (!changes.length) return draft.id ? { ...uncommitted, draft } : uncommitted
    try {
      // A dialog's answer, or the word "no", is truthy too.
      if (approve && ((await approve([...changes], draft)) as unknown) !== true)
        throw new SandboxError('refused', 'the write was not approved', {
          paths: [Buffer.from(path).toString()],
        })
      if (draft.info.named) {
        if (approve) await this.confirm(prepared)
        this.undecided.delete(prepared)
        await letGo(prepared)
        this.session.notify('draft', { id: draft.id })
        return { ...uncommitted, draft }
      }
      const { transaction, notes, auditFailed } = await draft.commit({ allowHeld })
      this.undecided.delete(prepared)
      return { transaction, changes, notes: [...draft.info.notes, ...notes], auditFailed }
    } catch (error) {
      await this.withdraw(prepared)
      throw error
    }
  }

  /** What a commit would check, for an approval that leads to none. */
  private async confirm({ policy }: Prepared): Promise<void> {
    await this.session.present()
    this.session.checkOpen()
    this.session.checkStillInForce(policy)
  }

  /** Fails only if the write stays in a named draft, which the caller has to know. */
  private async withdraw(prepared: Prepared): Promise<void> {
    if (!this.undecided.delete(prepared)) return
    const { id: draft, revision, info } = prepared.draft
    const { clerk } = this.session
    await letGo(prepared)
    await (info.named
      ? clerk.ask('rewind_draft', { draft, revision, checkpoint: String(info.checkpoint - 1) })
      : clerk.ask('discard_draft', { draft }).catch(ignore))
  }
}
