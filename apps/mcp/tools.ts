// Lists the tools and routes their calls. The SDK's `registerTool` would check each call three times over.
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js'
import {
  type CallToolResult,
  ErrorCode,
  type Tool as Listing,
  ListToolsRequestSchema,
  McpError,
  type ServerNotification,
  type ServerRequest,
  type ToolAnnotations,
} from '@modelcontextprotocol/sdk/types.js'
import { SandboxError } from 'ycode-sandbox'
import { z } from 'zod'
import { shown } from '../common/text'
import { firstOf } from './bounds'
import { refusal } from './refusals'

export type Server = McpServer['server']
export type Call = RequestHandlerExtra<ServerRequest, ServerNotification>

interface Definition<Shape extends z.ZodRawShape> {
  description: string
  input: Shape
  annotations?: ToolAnnotations
  serve: (input: z.output<z.ZodObject<Shape>>, call: Call) => Promise<string | CallToolResult>
}

export interface Tool {
  listing: Listing
  serve: (given: unknown, call: Call) => Promise<string | CallToolResult> | CallToolResult
}

export function reply(text: string, isError = false): CallToolResult {
  return { content: [{ type: 'text', text }], isError }
}

function wrongArguments({ issues }: z.ZodError): CallToolResult {
  const lines = issues.map(({ path, message }) => shown(`${path.join('.') || 'arguments'}: ${message}`))
  return reply(['Correct the arguments, and call again.', ...firstOf(lines, 10)].join('\n'), true)
}

export function tool<Shape extends z.ZodRawShape>(
  name: string,
  { description, input, annotations, serve }: Definition<Shape>,
): Tool {
  const schema = z.strictObject(input)
  const inputSchema = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }) as Listing['inputSchema']
  return {
    listing: { name, description, inputSchema, annotations },
    serve(given, call) {
      const parsed = schema.safeParse(given)
      return parsed.success ? serve(parsed.data, call) : wrongArguments(parsed.error)
    },
  }
}

/** `before` precedes every call, and its failure is the call's. */
export function offer(server: Server, tools: Tool[], before: () => Promise<void>): void {
  server.registerCapabilities({ tools: {} })
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(each => each.listing) }))
  server.fallbackRequestHandler = async ({ method, params }, call) => {
    if (method !== 'tools/call') throw new McpError(ErrorCode.MethodNotFound, 'Method not found')
    const wanted = tools.find(each => each.listing.name === params?.name)
    if (!wanted)
      return reply(
        `There is no such tool. The tools are: ${tools.map(each => each.listing.name).join(', ')}.`,
        true,
      )
    try {
      await before()
      const answer = await wanted.serve(params?.arguments ?? {}, call)
      return typeof answer === 'string' ? reply(answer) : answer
    } catch (error) {
      return reply(error instanceof SandboxError ? refusal(error) : shown(String(error)), true)
    }
  }
}
