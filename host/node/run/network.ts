// The egress that serves one run, and the questions that it puts to the application.
import { ignore, messageOf } from '../errors'
import type { PolicyInForce } from '../policy'
import type { Role } from '../roles/role'
import type { Session } from '../session'
import type { Denial, NetworkRequestListener } from '../types'
import { type Frame, all, encode } from '../wire/codec'
import type { Received } from '../wire/messages'
import type { Lane } from './lane'
import { assignments } from './environment'

export class Network {
  private readonly over = new AbortController()
  private readonly revised: (() => void)[] = []
  private watched: Promise<Denial[]> = Promise.resolve([])
  /** Whether some of its connections may be missing from the journal. */
  failed = false

  private constructor(
    private readonly session: Session,
    private readonly egress: Role,
    private readonly plan: Received['view_plan'],
    private readonly listener: NetworkRequestListener | undefined,
    private readonly fail: (error: unknown) => void,
  ) {}

  /** `fail` gets what the listener throws. */
  static async open(
    session: Session,
    lane: Lane,
    planned: Frame,
    plannedUnder: PolicyInForce,
    listener: NetworkRequestListener | undefined,
    fail: (error: unknown) => void,
  ): Promise<Network> {
    const plan = planned.as('view_plan')
    const egress = await session.crew.startEgress(lane.launcher)
    const network = new Network(session, egress, plan, listener, fail)
    try {
      await egress.ask('open_network', {
        run: { runId: plan.runId, owner: plan.owner },
        plan: plan.network,
        proxyVariables: assignments(process.env).filter(each => /^[^=]+_proxy=/i.test(each)),
      })
    } catch (error) {
      await egress.stop()
      throw error
    }
    network.watch()
    if (session.policy !== plannedUnder) await network.revise()
    return network
  }

  /** What it refused. */
  async close(): Promise<Denial[]> {
    this.session.revocations.delete(this.revise)
    this.over.abort()
    this.egress.tell(encode('close_network', {}))
    const denials = await this.watched
    void this.egress.stop()
    return denials
  }

  private watch(): void {
    const denials: Denial[] = []
    const hear = (frame: Frame): boolean => {
      if (frame.name === 'network_question') void this.ask(frame.as('network_question'))
      if (frame.name === 'network_revised') this.revised.shift()?.()
      denials.push(...all([frame], 'denial'))
      return true
    }
    this.session.revocations.add(this.revise)
    this.watched = this.egress
      .ask('watch_network', {}, hear)
      .then(ignore, (error: unknown) => {
        this.failed = true
        const message = `the run lost its network: ${messageOf(error)}`
        denials.push({ code: 'network', message, policy: '', remedy: 'Run the command again.' })
      })
      .then(() => denials)
  }

  private async ask({ number, host, port }: Received['network_question']): Promise<void> {
    const { signal } = this.over
    let allowed = false
    try {
      const request = { host, port, runId: this.plan.runId, signal }
      const answer: unknown = !signal.aborted && (await this.listener?.(request))
      allowed = answer === true
    } catch (error) {
      if (!signal.aborted) this.fail(error)
    }
    if (!signal.aborted) this.egress.tell(encode('network_answer', { number, allowed }))
  }

  private readonly revise = async (): Promise<void> => {
    this.egress.tell(encode('network_rules', this.session.policy.network))
    await Promise.race([new Promise<void>(resolve => this.revised.push(resolve)), this.watched])
  }
}
