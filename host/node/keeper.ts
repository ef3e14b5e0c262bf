import { ignore } from './errors'
import type { Station } from './roles/station'

const DELAY_MS = 2000

const busy = new Set<Keeper>()

function flushBeforeExit(): void {
  for (const keeper of busy) void keeper.flushAll()
}

/** Flushes the drafts that are still open a moment after their run. Most are gone by then, and cost no
 * flush; one that was never flushed is refused after the machine restarts. */
export class Keeper {
  private readonly waiting = new Map<string, NodeJS.Timeout>()

  constructor(private readonly clerk: Station) {}

  add(id: string): void {
    if (this.waiting.has(id)) return
    if (!busy.size) process.on('beforeExit', flushBeforeExit)
    busy.add(this)
    this.waiting.set(id, setTimeout(() => void this.flush(id).catch(ignore), DELAY_MS).unref())
  }

  forget(id: string): void {
    clearTimeout(this.waiting.get(id))
    this.waiting.delete(id)
    if (!this.waiting.size && busy.delete(this) && !busy.size) process.off('beforeExit', flushBeforeExit)
  }

  async flush(id: string): Promise<void> {
    this.forget(id)
    await this.clerk.query('keep_draft', { draft: id })
  }

  async flushAll(): Promise<void> {
    await Promise.allSettled([...this.waiting.keys()].map(id => this.flush(id)))
  }
}
