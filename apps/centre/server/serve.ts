import { readFileSync } from 'node:fs'
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { SandboxError } from 'ycode-sandbox'
import { centrePath } from 'ycode-sandbox/centre'
import type { Gate } from './gate'

type Call = (name: string, given: unknown) => Promise<unknown>
type Reply = [status: number, type: string, body: string]

const LARGEST_CALL = 16 * 2 ** 20
const CLOSED: Reply = [
  403,
  'text/plain',
  'Use the address that ysb-centre printed. It works once; press Enter there for another.\n',
]

function readPage(gate: Gate): { files: Map<string, Reply>; policy: string } {
  const read = (name: string): string => readFileSync(join(dirname(centrePath), name), 'utf8')
  const page = read('index.html').replaceAll('"./', `"${gate.base}`)
  const files = new Map<string, Reply>([
    ['', [200, 'text/html', page]],
    ['page.js', [200, 'text/javascript', read('page.js')]],
    ['page.css', [200, 'text/css', read('page.css')]],
  ])
  // The page states its own, for Electron; framing can be forbidden only in a header.
  return {
    files,
    policy: `${/default-src[^"]*/.exec(page)?.[0] ?? "default-src 'none'"}; frame-ancestors 'none'`,
  }
}

async function answer(call: Call, name: string, request: IncomingMessage): Promise<Reply> {
  if (!(Number(request.headers['content-length']) <= LARGEST_CALL)) return [413, 'text/plain', 'Too large.\n']
  try {
    return [
      200,
      'application/json',
      JSON.stringify({ value: await call(name, JSON.parse(await text(request))) }),
    ]
  } catch (error) {
    const known = error instanceof SandboxError
    const failure = known
      ? error
      : { code: error instanceof SyntaxError ? 'usage' : 'io', message: String(error) }
    return [200, 'application/json', JSON.stringify({ error: failure })]
  }
}

export function serve(gate: Gate, call: Call): RequestListener {
  const { files, policy } = readPage(gate)

  async function route(request: IncomingMessage, response: ServerResponse): Promise<Reply> {
    const { url = '', method } = request
    if (!gate.isOwn(request)) return CLOSED
    const cookie = method === 'GET' && url.startsWith('/?token=') && gate.redeem(url.slice('/?token='.length))
    if (cookie) response.setHeader('Set-Cookie', cookie)
    else if (!gate.admits(url, request)) return CLOSED
    const name = cookie ? '' : url.slice(gate.base.length)
    if (method === 'POST') return answer(call, name, request)
    return files.get(name) ?? [404, 'text/plain', 'Not found.\n']
  }

  return (request, response) =>
    void route(request, response).then(([status, type, body]) => {
      response.writeHead(status, {
        'Content-Type': `${type}; charset=utf-8`,
        'Content-Security-Policy': policy,
        'Cross-Origin-Opener-Policy': 'same-origin',
        'Cross-Origin-Resource-Policy': 'same-origin',
        'Referrer-Policy': 'same-origin',
        'X-Content-Type-Options': 'nosniff',
        'Cache-Control': 'no-store',
      })
      response.end(body)
    })
}
