// What the parts of one Sandbox share: its roles, its policy and its events.
import { SandboxError, closedError, ignore } from './errors'
import type { Installation } from './installation'
import { Keeper } from './keeper'
import type { Places } from './places'
import { fromRolePath } from './platform'
import { type GivenPolicy, type PolicyInForce, type PolicySource, readPolicy } from './policy'
import { Queue } from './queue'
import { Crew } from './roles/crew'
import { Station } from './roles/station'
import type { NetworkRequestListener, SandboxEvents } from './types'
import { one } from './wire/codec'

const USUAL_TIMEOUT_MS = 120_000

/** @internal */
export class Session {
  readonly crew: Crew
  /** Plans, guards and seals runs. */
  readonly drafter: Station
  /** A second drafter for sealed drafts, since removing or flushing a large one would hold up every run. */
  readonly clerk: Station
  readonly reader: Station
  readonly writer: Station
  readonly journal: Station
  readonly keeper: Keeper
  /** Transactions and changes of policy, so that neither happens in the middle of the other. */
  readonly turns = new Queue()

  /** One for each bridge and each network that is open. */
  readonly revocations = new Set<() => Promise<void>>()

  workspaceId = ''
  closed = false
  onNetworkRequest: NetworkRequestListener | undefined
  notify: <E extends keyof SandboxEvents>(event: E, detail: SandboxEvents[E]) => void = ignore
  /** Set by `adopt`. */
  policy!: PolicyInForce
  private changingPolicy: Promise<unknown> | undefined

  constructor(
    readonly installation: Installation,
    readonly places: Places,
  ) {
    this.crew = new Crew(installation, places, (role, error) => this.notify('role-died', { role, error }))
    this.drafter = new Station(this.crew, 'drafter')
    this.clerk = new Station(this.crew, 'drafter')
    this.reader = new Station(this.crew, 'fsreader')
    this.writer = new Station(this.crew, 'fswriter')
    this.journal = new Station(this.crew, 'journald')
    this.keeper = new Keeper(this.clerk)
  }

  /** Fails if the policy, the workspace or the state root is unusable. */
  async adopt(source: PolicySource): Promise<void> {
    const info = one(await this.drafter.query('check_policy', { policy: source }), 'policy_info')
    this.policy = {
      source,
      fingerprint: info.fingerprint,
      timeoutMs: info.timeoutMs || USUAL_TIMEOUT_MS,
      network: info.network,
    }
    this.workspaceId ||= info.workspaceId
    this.places.workspace = fromRolePath(info.workspace)
  }

  async setPolicy(policy: GivenPolicy): Promise<void> {
    this.checkOpen()
    const source = readPolicy(policy)
    source.catch(ignore)
    const change = this.turns.add(async () => {
      await this.adopt(await source)
      await Promise.all([...this.revocations].map(revoke => revoke()))
    })
    const settled = (this.changingPolicy = change.catch(ignore).then(() => {
      if (this.changingPolicy === settled) this.changingPolicy = undefined
    }))
    await change
    this.notify('policy', { fingerprint: this.policy.fingerprint })
  }

  /** The policy for a call that is made now: it waits for a `setPolicy` that was called before it. */
  present(): PolicyInForce | Promise<PolicyInForce> {
    this.checkOpen()
    return this.changingPolicy?.then(() => this.policy) ?? this.policy
  }

  checkOpen(): void {
    if (this.closed) throw closedError()
  }

  checkStillInForce(policy: PolicyInForce): void {
    if (policy === this.policy) return
    throw new SandboxError('stale-approval', 'the policy was changed after these changes were shown', {
      remedy: 'Review them again; sandbox.draft(id) gives a draft anew.',
    })
  }
}
