#!/usr/bin/env node
// ysb-mcp: the sandbox as an MCP server. All that an agent does goes into one lasting draft.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { version } from '../../package.json'
import { runProgram } from '../common/command_line'
import { addCommandTool } from './commands'
import { Desk } from './desk'
import { addFileTools } from './files'
import { addReviewTools } from './review'

const INSTRUCTIONS = `These tools work on a private draft of the user's project. You see your own changes, and the \
project itself stays as it is until the user approves them. Paths are relative to the project's root. Secrets such as \
.env are hidden, and the network is closed except for what the user allows. When your work is ready, call request_commit.`

runProgram({
  name: 'ysb-mcp',
  summary: 'Serves the sandbox to a coding agent over MCP, on stdin and stdout.',
  options: { draft: ['NAME', 'the lasting draft that its work goes into; by default "agent"'] },
  async start(sandbox, { draft = 'agent' }) {
    await sandbox.stat('.', { draft }) // a bad name is the person's to hear of, and now
    const server = new McpServer({ name: 'ycode-sandbox', version }, { instructions: INSTRUCTIONS })
    const desk = new Desk(server, sandbox, draft)
    addCommandTool(desk)
    addFileTools(desk)
    addReviewTools(desk)
    process.stdin.once('end', () => void sandbox.close().finally(() => server.close()))
    process.stdout.on('error', () => process.stdin.destroy())
    await server.connect(new StdioServerTransport())
  },
})
