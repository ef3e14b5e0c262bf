// Who may ask. The printed token is spent by the first browser that shows it, which then holds a cookie.
// Browsers send a host's cookies to all its ports, a sandbox's published ones included, so the cookie is
// bound to a path that cannot be guessed, and neither is of any use without the other.
import { randomBytes, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'

function secret(): string {
  return randomBytes(24).toString('base64url')
}

function same(given: string, wanted: string): boolean {
  const [one, other] = [Buffer.from(given), Buffer.from(wanted)]
  return one.length === other.length && timingSafeEqual(one, other)
}

export class Gate {
  readonly base = `/${secret()}/`
  readonly #key = secret()
  readonly #hosts: string[]
  #token: string | undefined

  constructor(private readonly port: number) {
    this.#hosts = ['127.0.0.1', 'localhost'].map(name => new URL(`http://${name}:${port}`).host)
  }

  /** Voids the last one. */
  invite(): string {
    return `http://127.0.0.1:${this.port}/?token=${(this.#token = secret())}`
  }

  /** Another Host is a name that somebody has pointed here, and another Origin somebody's page. */
  isOwn({ method, headers: { host = '', origin } }: IncomingMessage): boolean {
    return this.#hosts.includes(host) && (origin === `http://${host}` || (method === 'GET' && !origin))
  }

  /** The cookie to set, if the token is the unspent one. */
  redeem(token: string): string | undefined {
    if (this.#token === undefined || !same(token, this.#token)) return undefined
    this.#token = undefined
    return `key=${this.#key}; Path=${this.base}; HttpOnly; SameSite=Strict`
  }

  admits(path: string, { headers: { cookie = '' } }: IncomingMessage): boolean {
    const hasKey = cookie.split('; ').some(pair => same(pair, `key=${this.#key}`))
    return same(path.slice(0, this.base.length), this.base) && hasKey
  }
}
