import { ignore } from '../errors'
import type { Role } from '../roles/role'
import type { Session } from '../session'
import type { Sent } from '../wire/messages'
import { Lane } from './lane'

// With two, one builds its sandbox while the other runs.
const LANES_KEPT = 2
// A refill takes every core, while the caller may be passing the result on to another process.
const REFILL_AFTER_MS = 1
const TRIM_AFTER_MS = 3000
// A warm view holds on to the files that it has seen, and to their space if they are deleted.
const COOL_AFTER_MS = 120_000

interface Waiter {
  resolve: (lane: Lane) => void
  reject: (error: unknown) => void
}

/** As many lanes as runs overlap. Those beyond two end once they have been idle for a while. */
export class Pool {
  /** The one that has had longest to get ready comes first. */
  private idle: Lane[] = []
  private readonly waiters: Waiter[] = []
  private size = 0
  private served = 0
  private growing = false
  private refiller: NodeJS.Timeout | undefined
  private next: { drafter: Role; request: Sent['plan_view'] } | undefined
  private trimmer: NodeJS.Timeout | undefined
  private cooler: NodeJS.Timeout | undefined

  constructor(private readonly session: Session) {}

  /** `wantsSpare`: whether the run could use a sandbox that was built ahead. */
  take(wantsSpare: boolean): Lane | Promise<Lane> {
    // There is no pause to wait for. This run is planned first.
    if (this.refiller) setImmediate(() => this.refill())
    this.idle = this.idle.filter(lane => lane.launcher.usable)
    const warm = wantsSpare ? this.idle.findIndex(lane => lane.warm && lane.prepared) : -1
    const best = warm < 0 ? this.idle.findIndex(lane => lane.prepared === wantsSpare) : warm
    const [lane] = this.idle.splice(Math.max(best, 0), 1)
    if (lane) {
      lane.spent = !lane.prepared
      return lane
    }
    return new Promise((resolve, reject) => {
      this.waiters.push({ resolve, reject })
      this.grow()
    })
  }

  give(lane: Lane): void {
    if (!lane.launcher.usable) return
    const waiter = this.waiters.shift()
    if (waiter) return waiter.resolve(lane)
    this.idle.push(lane)
    if (this.idle.length > LANES_KEPT) {
      this.trimmer = this.trimmer?.refresh() ?? setTimeout(() => this.trim(), TRIM_AFTER_MS).unref()
    }
    this.refiller ??= setTimeout(() => this.refill(), REFILL_AFTER_MS)
  }

  /** The next run is likely to want the same view as this one. */
  expect(drafter: Role, request: Sent['plan_view']): void {
    this.next = { drafter, request }
    if (++this.served > 1 && this.size < LANES_KEPT) this.grow()
  }

  // One at a time: each start holds up the event loop for a fork, and a lane may come free meanwhile.
  private grow(): void {
    if (this.growing) return
    this.growing = true
    this.session.crew
      .startLane()
      .then(
        launcher => {
          const lane = new Lane(launcher)
          this.size++
          void lane.launcher.ended.then(() => this.size--)
          this.give(lane)
        },
        (error: unknown) => this.waiters.shift()?.reject(error),
      )
      .finally(() => {
        this.growing = false
        if (this.waiters.length) this.grow()
      })
      .catch(ignore)
  }

  private refill(): void {
    clearTimeout(this.refiller)
    this.refiller = undefined
    this.cooler = this.cooler?.refresh() ?? setTimeout(() => this.cool(), COOL_AFTER_MS).unref()
    this.prepareLanes()
    for (const lane of this.idle) if (lane.spent) lane.release()
  }

  private prepareLanes(): void {
    if (this.session.closed || !this.next?.drafter.usable) return
    const { drafter, request } = this.next
    for (const lane of this.idle.filter((each, place) => place < LANES_KEPT || each.hasViewToPass)) {
      if (!lane.prepared) lane.prepare(drafter, { ...request, policy: this.session.policy.source })
    }
  }

  private cool(): void {
    for (const lane of this.idle) if (lane.warm) lane.dropSpare()
    this.prepareLanes()
  }

  private trim(): void {
    for (const lane of this.idle.splice(LANES_KEPT)) lane.retire()
  }
}
