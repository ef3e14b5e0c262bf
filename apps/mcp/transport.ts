// MCP on stdin and stdout. The SDK's own transport checks each message against the schemas that its server
// then checks again, and stops listening for good after one message of 10 MiB.
import { serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import { type JSONRPCMessage, isJSONRPCRequest } from '@modelcontextprotocol/sdk/types.js'
import type { Server } from './tools'

class Stdio implements Transport {
  onmessage: Transport['onmessage']
  onerror: Transport['onerror']
  onclose: Transport['onclose']
  #unended = ''

  start(): Promise<void> {
    process.stdin.setEncoding('utf8').on('data', (chunk: string) => {
      const [first = '', ...rest] = chunk.split('\n')
      const lines = [this.#unended + first, ...rest]
      this.#unended = lines.pop() ?? ''
      for (const line of lines) this.#take(line)
    })
    return Promise.resolve()
  }

  send(message: JSONRPCMessage): Promise<void> {
    process.stdout.write(serializeMessage(message))
    return Promise.resolve()
  }

  close(): Promise<void> {
    process.stdin.destroy()
    this.onclose?.()
    return Promise.resolve()
  }

  #take(line: string): void {
    try {
      if (line.trim()) this.onmessage?.(JSON.parse(line) as JSONRPCMessage)
    } catch (error) {
      this.onerror?.(error as Error)
    }
  }
}

// The SDK first tries each message as either kind of response, and words an error for both. It is bundled,
// so the private name cannot change under us.
export async function connect(server: Server): Promise<void> {
  const transport = new Stdio()
  await server.connect(transport)
  const takeAny = transport.onmessage
  const takeRequest = (
    server as unknown as { _onrequest: (request: JSONRPCMessage) => void }
  )._onrequest.bind(server)
  transport.onmessage = message => (isJSONRPCRequest(message) ? takeRequest(message) : takeAny?.(message))
}
