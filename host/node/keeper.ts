import { ignore } from './errors'
import type { Station } from './roles/station'

const DELAY_MS = 2000

/** Flushes the drafts that are still open a moment after their run. Most are gone by then, and cost no
 * flush; one that was never flushed is refused after the machine restarts. */
export class Keeper {
  private readonly waiting = new Map<string, NodeJS.Timeout>()

  constructor(private readonly clerk: Station) {}

  add(id: string): void {
    if (this.waiting.has(id)) return
    if (!this.waiting.size) process.on('beforeExit', this.onExit)
    this.waiting.set(id, setTimeout(() => void this.flush(id).catch(ignore), DELAY_MS).unref())
  }

  forget(id: string): void {
    clearTimeout(this.waiting.get(id))
    if (this.waiting.delete(id) && !this.waiting.size) process.off('beforeExit', this.onExit)
  }

  async flush(id: string): Promise<void> {
    this.forget(id)
    await this.clerk.query('keep_draft', { draft: id })
  }

  async flushAll(): Promise<void> {
    await Promise.allSettled([...this.waiting.keys()].map(id => this.flush(id)))
  }

  private readonly onExit = (): void => void this.flushAll()
}
