import type { BrokerOperation } from '../broker'
import type { Failure } from '../programs'

/** What a page learns of the installation: no path. */
export interface PageStatus {
  installed: boolean
  /** Whether the workspace is open too. */
  ready: boolean
  version: string | null
  durable: boolean | null
}

/** `window.ycode.app`. A call rejects with a plain `{ code, message }`, since an Error loses its `code` on
 * the way to a page. */
export interface PageApi {
  sandboxStatus(): Promise<PageStatus>
  sandboxBrokerOperation(runId: string, requestId: string): Promise<BrokerOperation>
}

export type CallName = keyof PageApi | 'centre'
export type Channel = `ycode-sandbox:${CallName}`
export type Answer = { value: unknown } | { error: Failure }
