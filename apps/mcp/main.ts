#!/usr/bin/env node
// ysb-mcp: the sandbox as an MCP server. All that an agent does goes into one lasting draft.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { finished } from 'node:stream'
import { setFlagsFromString } from 'node:v8'
import { version } from '../../package.json'
import { runProgram } from '../common/command_line'
import { commandTools } from './commands'
import { Desk } from './desk'
import { fileTools } from './files'
import { reviewTools } from './review'
import { offer } from './tools'
import { connect } from './transport'

const INSTRUCTIONS = `These tools work on a private draft of the user's project. You see your own changes, and the \
project itself stays as it is until the user approves them. Paths are relative to the project's root. Secrets such as \
.env are hidden, and the network is closed except for what the user allows. When your work is ready, call request_commit.`

// An agent's calls are too few and far between for V8 to find them worth compiling.
setFlagsFromString('--always-sparkplug')

runProgram({
  name: 'ysb-mcp',
  summary: 'Serves the sandbox to a coding agent over MCP, on stdin and stdout.',
  options: { draft: ['NAME', 'the lasting draft that its work goes into; by default "agent"'] },
  async start(sandbox, policy, { draft = 'agent' }) {
    await sandbox.stat('.', { draft }) // a bad name is the person's to hear of, and now
    const { server } = new McpServer({ name: 'ycode-sandbox', version }, { instructions: INSTRUCTIONS })
    const desk = new Desk(server, sandbox, policy, draft)
    offer(server, [...commandTools(desk), ...fileTools(desk), ...reviewTools(desk)], () => policy.follow())
    finished(process.stdin, () => void sandbox.close().finally(() => server.close()))
    process.stdout.on('error', () => process.stdin.destroy())
    await connect(server)
  },
})
