// An agent's side of ysb-mcp, through the SDK's own client.
const assert = require('node:assert/strict')
const path = require('node:path')
const { Client } = require('@modelcontextprotocol/sdk/client/index.js')
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js')
const { ElicitRequestSchema } = require('@modelcontextprotocol/sdk/types.js')
const { PACKAGE } = require('./box')

const MCP = path.join(PACKAGE, '../.bin/ysb-mcp')

/** `person` answers the server's questions; without one, the client cannot ask. */
async function connect(box, { person, words = [] } = {}) {
  const client = new Client(
    { name: 'test', version: '1' },
    { capabilities: person ? { elicitation: {} } : {} },
  )
  if (person) client.setRequestHandler(ElicitRequestSchema, request => person(request.params))
  const args = [MCP, '--workspace', box.workspace, '--state-root', box.stateRoot, ...words]
  await client.connect(new StdioClientTransport({ command: process.execPath, args }))
  box.opened.push(client)
  const call = async (name, input, isError) => {
    const result = await client.callTool({ name, arguments: input })
    assert.equal(Boolean(result.isError), isError, result.content[0].text)
    return result.content[0].text
  }
  return {
    client,
    does: (name, input = {}) => call(name, input, false),
    fails: (name, input = {}) => call(name, input, true),
  }
}

module.exports = { MCP, connect }
