// Electron's preload carries the calls if it is there, and otherwise the server that sent this page.
import type { Failure } from 'ycode-sandbox'
import type { CentreApi } from 'ycode-sandbox/centre'

const base = new URL('.', (document.currentScript as HTMLScriptElement).src)
const preloaded = (window as { ycode?: { centre: CentreApi } }).ycode?.centre

async function post(name: string, given: unknown[]): Promise<unknown> {
  const response = await fetch(new URL(name, base), { method: 'POST', body: JSON.stringify(given) })
  if (!response.ok) throw new Error(await response.text())
  const { value, error } = (await response.json()) as { value?: unknown; error?: Failure }
  if (error) throw Object.assign(new Error(), error)
  return value
}

// The spent token leaves the address, so that reloading works.
if (!preloaded) history.replaceState(null, '', base.pathname + location.hash)

export const api =
  preloaded ??
  new Proxy({} as CentreApi, {
    get:
      (_, name: string) =>
      (...given: unknown[]) =>
        post(name, given),
  })
