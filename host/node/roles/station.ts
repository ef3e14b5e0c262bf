import { hasCode } from '../errors'
import type { Frame, Name } from '../wire/codec'
import type { Sent } from '../wire/messages'
import type { Crew, RoleName } from './crew'
import type { Role, Tap } from './role'

/** A long-lived role: started when it is first needed, and again after it has died. */
export class Station {
  private role: Role | undefined
  private starting: Promise<Role> | undefined

  constructor(
    private readonly crew: Crew,
    private readonly name: RoleName,
  ) {}

  get(): Role | Promise<Role> {
    if (this.role?.usable) return this.role
    return (this.starting ??= this.crew
      .start(this.name)
      .then(role => (this.role = role))
      .finally(() => (this.starting = undefined)))
  }

  async ask<N extends Name>(name: N, body: Sent[N], tap?: Tap): Promise<Frame[]> {
    return (await this.get()).ask(name, body, tap)
  }

  /** For a request that is harmless to repeat: the role may have died while idle, and unnoticed. */
  async query<N extends Name>(name: N, body: Sent[N]): Promise<Frame[]> {
    const wasIdle = this.role?.usable
    try {
      return await this.ask(name, body)
    } catch (error) {
      if (wasIdle && hasCode(error, 'role-died')) return this.ask(name, body)
      throw error
    }
  }
}
