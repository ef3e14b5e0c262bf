import { EventEmitter } from 'node:events'
import { resolve } from 'node:path'
import { type BrokerOperation, checkUuid, findOperations } from './broker'
import * as is from './checks'
import { Draft, discardDraft } from './draft'
import type { Edit } from './edit'
import { SandboxError, ignore } from './errors'
import { Installation } from './installation'
import { type PlaceOptions, placeChecks, settlePlaces } from './places'
import { toRolePath } from './platform'
import { type GivenPolicy, type Policy, checkPolicy, readPolicy } from './policy'
import * as reads from './reads'
import { callerEnvironment } from './run/environment'
import type { RunOptions } from './run/options'
import type { RunResult } from './run/result'
import type { RunHandle } from './run/run'
import { Runner } from './run/runner'
import { Session } from './session'
import { type Finding, type SelfTest, type Status, placeWords, selfTest, statusOf } from './status'
import { type Operation, findTransactions, listOperations, recover, transact } from './transactions'
import type * as Types from './types'
import { all, one } from './wire/codec'
import { type WriteOptions, type WriteResult, Writes } from './writes'

export interface SandboxOptions extends PlaceOptions {
  workspace: string
  /** By default the user's file, as for `ysb`. */
  policy?: GivenPolicy
  /** For every run that has none of its own. */
  onNetworkRequest?: Types.NetworkRequestListener
}

type Listener<E extends keyof Types.SandboxEvents> = (detail: Types.SandboxEvents[E]) => void

const checkOpen = is.shape<SandboxOptions>(
  { ...placeChecks, policy: checkPolicy, onNetworkRequest: is.callback },
  ['workspace'],
)
const checkInstallation = is.shape<Pick<PlaceOptions, 'installation'>>({ installation: is.word })
const checkLimit = is.shape<{ limit?: number }>({ limit: is.integer(1, 2 ** 31) })
const checkCleanUp = is.shape<{ dryRun?: boolean }>({ dryRun: is.flag })
const checkRecover = is.shape<{ keepCurrent?: boolean }>({ keepCurrent: is.flag })

// Before Node 18.18 the symbol does not exist, and compilers of `await using` look for this one.
const asyncDispose = (Symbol as Partial<SymbolConstructor>).asyncDispose ?? Symbol.for('Symbol.asyncDispose')

/** One workspace, and the roles that serve it. See docs/node.md. */
export class Sandbox {
  readonly #session: Session
  readonly #runner: Runner
  readonly #writes: Writes
  readonly #events = new EventEmitter()
  #closing: Promise<void> | undefined;

  declare [Symbol.asyncDispose]: () => Promise<void>

  private constructor(session: Session) {
    this.#session = session
    this.#runner = new Runner(session)
    this.#writes = new Writes(session)
    Object.defineProperty(this, asyncDispose, { value: () => this.close() })
    session.notify = (event, detail) => {
      try {
        this.#events.emit(event, detail)
      } catch (error) {
        // A listener's fault is the program's, and must not leave a run or a commit half done.
        process.nextTick(() => {
          throw error
        })
      }
    }
  }

  static async open(options: SandboxOptions): Promise<Sandbox> {
    checkOpen(options, 'options')
    options = { ...options }
    const given = options.policy === undefined ? undefined : await readPolicy(options.policy)
    const installation = await Installation.open(options.installation)
    const places = await settlePlaces(installation, options)
    const session = new Session(installation, places)
    session.onNetworkRequest = options.onNetworkRequest
    try {
      await session.adopt(given ?? (await readPolicy(places.policy ?? {})))
    } catch (error) {
      await session.crew.close()
      throw error
    }
    // A crash may have left half of a transaction. What cannot be settled is for a commit to refuse.
    const unsettled = await findTransactions(session, { unsettled: true }).catch(ignore)
    if (unsettled?.length) await recover(session).catch(ignore)
    return new Sandbox(session)
  }

  /** Whether the executables are intact. Unlike `open`, it does not fail if they are not. */
  static async status(options: Pick<PlaceOptions, 'installation'> = {}): Promise<Status> {
    checkInstallation(options, 'options')
    return statusOf(Installation.open(options.installation), [])
  }

  /** The real path. */
  get workspace(): string {
    return this.#session.places.workspace
  }

  get stateRoot(): string {
    return this.#session.places.stateRoot
  }

  /** A copy of the policy in force. */
  get policy(): Policy {
    return JSON.parse(new TextDecoder().decode(this.#session.policy.source.json)) as Policy
  }

  on<E extends keyof Types.SandboxEvents>(event: E, listener: Listener<E>): this {
    this.#events.on(event, listener)
    return this
  }

  once<E extends keyof Types.SandboxEvents>(event: E, listener: Listener<E>): this {
    this.#events.once(event, listener)
    return this
  }

  off<E extends keyof Types.SandboxEvents>(event: E, listener: Listener<E>): this {
    this.#events.off(event, listener)
    return this
  }

  /** Resolves however the command ends, and rejects only if the sandbox fails. */
  async run(options: RunOptions): Promise<RunResult> {
    return this.#runner.run(options)
  }

  /** Like `run`, but with stdin open, and a handle for typing, resizing and signals. */
  start(options: RunOptions): RunHandle {
    return this.#runner.start(options)
  }

  /** The workspace's open drafts, newest first, whoever made them. */
  async drafts(): Promise<Types.DraftInfo[]> {
    this.#session.checkOpen()
    return all(await this.#session.clerk.query('list_drafts', {}), 'draft_info')
  }

  /** A draft as it is now, for a new review. */
  async draft(id: string): Promise<Draft> {
    return (await this.review(id)).draft
  }

  /** The same, with its changes, in one step. */
  async review(id: string): Promise<{ draft: Draft; changes: Types.Change[] }> {
    is.word(id, 'id')
    const policy = await this.#session.present()
    const reply = await this.#session.clerk.query('list_changes', { draft: id })
    return {
      draft: new Draft(this.#session, policy, one(reply, 'draft_info')),
      changes: all(reply, 'change_info'),
    }
  }

  /** Works on a damaged draft too. */
  async discard(id: string): Promise<void> {
    is.word(id, 'id')
    await discardDraft(this.#session, id)
  }

  /** By default the newest committed transaction. */
  async undo(transaction?: string): Promise<Types.Outcome> {
    if (transaction !== undefined) is.word(transaction, 'transaction')
    return transact(this.#session, 'undo', { transaction })
  }

  /** By default the one last undone. */
  async redo(transaction?: string): Promise<Types.Outcome> {
    if (transaction !== undefined) is.word(transaction, 'transaction')
    return transact(this.#session, 'redo', { transaction })
  }

  /** The workspace's transactions, newest first. */
  async log(options: { limit?: number } = {}): Promise<Types.TransactionInfo[]> {
    checkLimit(options, 'options')
    return findTransactions(this.#session, options)
  }

  async transaction(id: string): Promise<Types.TransactionInfo & { operations: Operation[] }> {
    is.word(id, 'id')
    const [info] = await findTransactions(this.#session, { id, limit: 1 })
    if (!info) throw new SandboxError('no-transaction', `this workspace has no transaction ${id}`)
    return { ...info, operations: await listOperations(this.#session, info.id) }
  }

  /** The workspace's runs, newest first. */
  async runs(options: { limit?: number } = {}): Promise<Types.RunInfo[]> {
    checkLimit(options, 'options')
    this.#session.checkOpen()
    const query = { workspace: toRolePath(this.workspace), ...options }
    return all(await this.#session.journal.query('list_runs', query), 'run_info')
  }

  /** The workspace's audit trail, oldest first. With `limit`, only that many of its newest entries. */
  async audit(options: { limit?: number } = {}): Promise<Types.AuditEntry[]> {
    checkLimit(options, 'options')
    this.#session.checkOpen()
    const query = { workspace: toRolePath(this.workspace), ...options }
    return all(await this.#session.journal.query('list_audit', query), 'audit_link').map(link => link.entry)
  }

  /** The record of one read through a run's bridge. */
  async brokerOperation(runId: string, requestId: string): Promise<BrokerOperation> {
    checkUuid(runId, 'runId')
    checkUuid(requestId, 'requestId')
    const [operation] = await findOperations(this.#session, runId, requestId)
    if (!operation) throw new SandboxError('malformed-frame', 'journald named no operation')
    return operation
  }

  async brokerOperations(runId: string): Promise<BrokerOperation[]> {
    checkUuid(runId, 'runId')
    return findOperations(this.#session, runId)
  }

  /** Settles an interrupted transaction. Null if there was none to roll back. */
  async recover(options: { keepCurrent?: boolean } = {}): Promise<Types.Outcome | null> {
    checkRecover(options, 'options')
    this.#session.checkOpen()
    return recover(this.#session, options.keepCurrent)
  }

  readFile(path: reads.WorkspacePath, options: reads.ReadOptions = {}): Promise<Buffer> {
    return reads.readFile(this.#session, path, options)
  }

  stat(path: reads.WorkspacePath, options: reads.ReadOptions = {}): Promise<reads.FileStatus> {
    return reads.stat(this.#session, path, options)
  }

  readdir(path: reads.WorkspacePath = '.', options: reads.ReadOptions = {}): Promise<reads.DirectoryEntry[]> {
    return reads.readdir(this.#session, path, options)
  }

  /** Creates or replaces a file, and its missing parents, in one transaction. */
  writeFile(
    path: reads.WorkspacePath,
    data: string | Uint8Array,
    options: WriteOptions = {},
  ): Promise<WriteResult> {
    return this.#writes.writeFile(path, data, options)
  }

  /** Keeps the file's line ends and byte order mark. */
  editFile(path: reads.WorkspacePath, edit: Edit, options: WriteOptions = {}): Promise<WriteResult> {
    return this.#writes.editFile(path, edit, options)
  }

  /** What a run could do with a path, and by which rule. `target` is about where a link leads. */
  async explain(path: string): Promise<Types.Explanation & { target: Types.Explanation | null }> {
    is.word(path, 'path')
    const reply = await this.#session.clerk.query('explain_path', {
      policy: (await this.#session.present()).source,
      path: toRolePath(resolve(this.workspace, path)),
      callerEnvironment: callerEnvironment(),
    })
    return { ...one(reply, 'explanation'), target: all(reply, 'explanation')[1] ?? null }
  }

  /** Voids every approval given so far. A bad policy is refused, and changes nothing. */
  async setPolicy(policy: GivenPolicy): Promise<void> {
    checkPolicy(policy, 'policy')
    await this.#session.setPolicy(policy)
  }

  /** Fails as `setPolicy` would, and changes nothing. */
  async checkPolicy(policy: GivenPolicy): Promise<void> {
    checkPolicy(policy, 'policy')
    this.#session.checkOpen()
    await this.#session.clerk.query('check_policy', { policy: await readPolicy(policy) })
  }

  /** Removes from the state root what the policy's `history` no longer keeps, and what dead runs left. */
  async cleanUp(options: { dryRun?: boolean } = {}): Promise<Finding[]> {
    checkCleanUp(options, 'options')
    const session = this.#session
    const request = { ...options, policy: (await session.present()).source }
    return all(await session.turns.add(() => session.writer.ask('clean_up', request)), 'finding')
  }

  async status(): Promise<Status> {
    this.#session.checkOpen()
    return statusOf(this.#session.installation, placeWords(this.#session.places))
  }

  /** Tries each guarantee in a temporary workspace. */
  async selfTest(): Promise<SelfTest> {
    this.#session.checkOpen()
    return selfTest(this.#session.installation, placeWords(this.#session.places))
  }

  /** Kills the runs, lets the commits finish, flushes the open drafts and waits for every role to end. */
  close(): Promise<void> {
    return (this.#closing ??= this.#shutDown())
  }

  async #shutDown(): Promise<void> {
    const session = this.#session
    session.closed = true
    await Promise.all([this.#runner.close(), this.#writes.close()])
    await session.turns.add(() => session.keeper.flushAll())
    await session.crew.close()
  }
}
