// One agent's place of work: the server that its tools are added to, and the draft that they share.
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js'
import type {
  CallToolResult,
  ServerNotification,
  ServerRequest,
  ToolAnnotations,
} from '@modelcontextprotocol/sdk/types.js'
import { randomUUID } from 'node:crypto'
import { type Draft, type Owner, type Sandbox, SandboxError } from 'ycode-sandbox'
import { z } from 'zod'
import { refusal } from './refusals'

export type Call = RequestHandlerExtra<ServerRequest, ServerNotification>

export interface Tool<Shape extends z.ZodRawShape> {
  description: string
  input: Shape
  annotations?: ToolAnnotations
  serve: (input: z.output<z.ZodObject<Shape>>, call: Call) => Promise<string | CallToolResult>
}

export function reply(text: string, isError = false): CallToolResult {
  return { content: [{ type: 'text', text }], isError }
}

export class Desk {
  readonly #sessionId = `mcp-${randomUUID()}`
  #last: Promise<unknown> = Promise.resolve()

  constructor(
    readonly server: McpServer,
    readonly sandbox: Sandbox,
    readonly draft: string,
  ) {}

  add<Shape extends z.ZodRawShape>(
    name: string,
    { description, input, annotations, serve }: Tool<Shape>,
  ): void {
    const inputSchema: z.ZodType = z.strictObject(input)
    this.server.registerTool(name, { description, inputSchema, annotations }, async (given, call) => {
      try {
        const answer = await serve(given as z.output<z.ZodObject<Shape>>, call)
        return typeof answer === 'string' ? reply(answer) : answer
      } catch (error) {
        if (!(error instanceof SandboxError)) throw error
        return reply(refusal(error), true)
      }
    })
  }

  /** A draft takes one change at a time, and agents call tools in parallel. */
  inTurn<T>(call: Call, work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(() => {
      call.signal.throwIfAborted()
      return work()
    })
    this.#last = result.catch(() => undefined)
    return result
  }

  /** What makes a run or a write part of the draft, and names its tool call in the journal. */
  into(call: Call): { draft: string; owner: Owner } {
    const toolCallId = String(call.requestId)
      .replace(/[^!-~]/g, '?')
      .slice(0, 128)
    return { draft: this.draft, owner: { sessionId: this.#sessionId, toolCallId } }
  }

  /** Null while it has no changes. */
  async present(): Promise<Draft | null> {
    const draft = await this.sandbox.draft(this.draft).catch((error: unknown) => {
      if (error instanceof SandboxError && error.code === 'no-draft') return null
      throw error
    })
    return draft?.info.changes ? draft : null
  }
}
