// Prints the seconds that one read takes: through the bridge, or with a directory of peers from an MCP server.
const assert = require('node:assert')
const { createRequire } = require('node:module')

const [workspace, peers] = process.argv.slice(2)

async function ours() {
  const bridge = await require(process.env.YCODE_SANDBOX_BRIDGE).connect()
  return { read: name => bridge.readFile(name, 'utf8'), close: () => bridge.close() }
}

async function theirs() {
  const peer = createRequire(`${peers}/`)
  const client = new (peer('@modelcontextprotocol/sdk/client/index.js').Client)({
    name: 'bench',
    version: '1',
  })
  const args = [`${peers}/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js`, workspace]
  const { StdioClientTransport } = peer('@modelcontextprotocol/sdk/client/stdio.js')
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' }))
  const read = async name => {
    const result = await client.callTool({
      name: 'read_text_file',
      arguments: { path: `${workspace}/${name}` },
    })
    return result.content[0].text
  }
  return { read, close: () => client.close() }
}

async function time(reader, kind, size, count, inFlight) {
  let next = 0
  const work = async () => {
    while (next < count) assert.equal((await reader.read(`src/${kind}${next++ % 8}`)).length, size)
  }
  const start = performance.now()
  await Promise.all(Array.from({ length: inFlight }, work))
  return (performance.now() - start) / 1000 / count
}

async function main() {
  const reader = await (peers ? theirs() : ours())
  await time(reader, 'small', 4096, 2000, 4) // for the compiler
  const one = await time(reader, 'small', 4096, 1000, 1)
  const eight = await time(reader, 'small', 4096, 2000, 8)
  await time(reader, 'large', 2 << 20, 2, 1)
  const large = await time(reader, 'large', 2 << 20, 8, 1)
  await reader.close()
  console.log(JSON.stringify({ one, eight, large }))
}

main()
