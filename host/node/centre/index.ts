// The security centre's calls, checked and answered. Electron's handlers and `ysb-centre` both carry them.
import { join } from 'node:path'
import * as is from '../checks'
import { SandboxError, messageOf } from '../errors'
import type { Sandbox } from '../sandbox'
import { boundOf } from '../wire/codec'
import type { CentreApi, Choice, Health } from './api'
import { Reviews } from './reviews'
import { PROBE, timeline } from './timeline'

export type * from './api'

/** The page, for `loadFile`. Its script and style lie beside it. */
export const centrePath = join(__dirname, '../centre-page/index.html')

export interface CentreOptions {
  /** Asked before a page's edit of the policy takes effect, and the place to store it. Only `true` accepts.
   * Without it, a page cannot edit the policy. */
  confirmPolicy?: (text: string) => boolean | Promise<boolean>
}

const id = is.rule('an id', value => typeof value === 'string' && /^\w[\w.:-]{0,99}$/.test(value))
const change = is.integer(0, 2 ** 32 - 1)
const text = is.textUpTo(boundOf('policy_source', 'json'))
const revision = is.textUpTo(64)
const choice = is.shape<Choice>({ changes: is.listOf(change), hunks: is.listOf(id), allowHeld: is.flag })

const ARGUMENTS: Record<keyof CentreApi, Record<string, is.Check>> = {
  pulse: {},
  review: { draft: id },
  file: { draft: id, revision, change },
  commit: { draft: id, revision, choice },
  merge: { draft: id, revision },
  discard: { draft: id, revision },
  history: { limit: is.integer(1, 100_000) },
  paths: { transaction: id },
  undo: { transaction: id },
  redo: { transaction: id },
  recover: {},
  health: {},
  selfTest: {},
  cleanUp: {},
  policy: {},
  checkPolicy: { text },
  setPolicy: { text, base: text },
}

async function health(sandbox: Sandbox): Promise<Health> {
  const [status, isolation, log, drafts, leftovers] = await Promise.all([
    sandbox.status(),
    sandbox.run({ command: 'exit 0', owner: PROBE }).then(run => run.isolation, messageOf),
    sandbox.log(),
    sandbox.drafts(),
    sandbox.cleanUp({ dryRun: true }).catch(() => []),
  ])
  const undoBytes = log.reduce((sum, each) => sum + (each.state === 'expired' ? 0 : each.undoBytes), 0)
  return {
    status,
    isolation,
    undoBytes,
    draftBytes: drafts.reduce((sum, each) => sum + each.storedBytes, 0),
    leftovers,
  }
}

function answers(sandbox: Sandbox, { confirmPolicy }: CentreOptions): CentreApi {
  const reviews = new Reviews(sandbox)
  const policyText = (): string => `${JSON.stringify(sandbox.policy, null, 2)}\n`
  return {
    async pulse() {
      const [drafts, [last]] = await Promise.all([sandbox.drafts(), sandbox.log({ limit: 1 })])
      const open = drafts.filter(each => each.changes || each.damaged)
      return {
        workspace: sandbox.workspace,
        drafts: open,
        needsRecovery: last?.state === 'recovery-required',
      }
    },
    review: reviews.open.bind(reviews),
    file: reviews.file.bind(reviews),
    commit: reviews.commit.bind(reviews),
    merge: reviews.merge.bind(reviews),
    discard: reviews.discard.bind(reviews),
    history: limit => timeline(sandbox, limit),
    paths: async transaction =>
      (await sandbox.transaction(transaction)).operations.map(({ path, before, after }) => ({
        path,
        op: before ? (after ? 'update' : 'delete') : 'create',
      })),
    undo: transaction => sandbox.undo(transaction),
    redo: transaction => sandbox.redo(transaction),
    recover: () => sandbox.recover(),
    health: () => health(sandbox),
    selfTest: () => sandbox.selfTest(),
    cleanUp: () => sandbox.cleanUp(),
    policy: () => Promise.resolve({ text: policyText(), editable: confirmPolicy !== undefined }),
    checkPolicy: given => sandbox.checkPolicy(Buffer.from(given)),
    async setPolicy(given, base) {
      await sandbox.checkPolicy(Buffer.from(given))
      if (base !== policyText())
        throw new SandboxError('conflict', 'the policy was changed elsewhere meanwhile', {
          remedy: 'Copy your edit, load the policy again, and repeat it.',
        })
      if (((await confirmPolicy?.(given)) as unknown) !== true)
        throw new SandboxError('refused', 'the new policy was not confirmed')
      await sandbox.setPolicy(Buffer.from(given))
    },
  }
}

/** One page's way to a sandbox. `call` takes whatever the page sent. */
export class Centre {
  readonly #answers: CentreApi

  constructor(sandbox: Sandbox, options: CentreOptions = {}) {
    this.#answers = answers(sandbox, options)
  }

  async call(name: unknown, given: unknown): Promise<unknown> {
    if (typeof name !== 'string' || !Object.hasOwn(ARGUMENTS, name)) throw is.wrong('name', 'a call', name)
    if (!Array.isArray(given)) throw is.wrong('arguments', 'an array', given)
    is.checkArguments(ARGUMENTS[name as keyof CentreApi], given)
    return (this.#answers[name as keyof CentreApi] as (...given: unknown[]) => Promise<unknown>)(
      ...(given as unknown[]),
    )
  }
}
