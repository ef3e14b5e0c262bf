// The fsreader that serves one run's bridge.
import { ignore } from '../errors'
import type { PolicyInForce } from '../policy'
import type { Role } from '../roles/role'
import type { Session } from '../session'
import type { Denial } from '../types'
import { type Frame, all, encodeMember } from '../wire/codec'

export class Bridge {
  private readonly denials: Denial[] = []

  constructor(
    private readonly session: Session,
    private readonly reader: Role,
  ) {}

  async open(plan: Frame, plannedUnder: PolicyInForce): Promise<void> {
    await this.reader.relay(encodeMember('bridge_plan', plan, 'bridge'))
    this.session.revocations.add(this.revoke)
    if (this.session.policy !== plannedUnder) await this.revoke()
  }

  /** What it refused. */
  async close(): Promise<Denial[]> {
    this.session.revocations.delete(this.revoke)
    await this.revoke()
    await this.reader.stop()
    return this.denials
  }

  // A reader that has died reads nothing more either, and the launcher ends its run.
  private readonly revoke = async (): Promise<void> => {
    const reply = await this.reader.ask('revoke_bridge', {}).catch(ignore)
    this.denials.push(...all(reply ?? [], 'denial'))
  }
}
