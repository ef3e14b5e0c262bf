// Runs inside the sandbox: makes the calls that arrive on stdin with the Node client. Bytes travel as hex.
const bridge = require(process.env.YCODE_SANDBOX_BRIDGE)

const sync = process.argv[1] === 'sync'
const bytes = hex => Buffer.from(hex, 'hex')
const entries = list =>
  list.map(each => [(each.nameBytes ?? Buffer.from(each.name)).toString('hex'), each.kind])

async function main() {
  const workspace = sync ? bridge.connectSync() : await bridge.connect()
  const call = (target, name, ...rest) => target[sync ? `${name}Sync` : name](...rest)
  const snapshots = []
  const calls = {
    read: async (path, offset, length) =>
      (await call(workspace, 'readFile', bytes(path), { offset, length: length ?? undefined })).toString(
        'hex',
      ),
    stat: async path => {
      const { kind, size, mode, mtimeMs } = await call(workspace, 'stat', bytes(path))
      return [kind, size, mode, Math.floor(mtimeMs / 1000)]
    },
    list: async path => entries(await call(workspace, 'readdir', bytes(path))),
    query: async id => {
      const { state, code } = await call(workspace, 'query', id)
      return [state, code ?? null]
    },
    pages: async (path, pageBytes) => {
      const pages = []
      for await (const page of call(workspace, 'readdirPages', bytes(path), { pageBytes }))
        pages.push(entries(page))
      return pages
    },
    open: async path => [
      snapshots.push(await call(workspace, 'open', bytes(path))) - 1,
      snapshots.at(-1).sha256,
    ],
    part: async (number, offset, length) =>
      (await call(snapshots[number], 'read', offset, length ?? undefined)).toString('hex'),
    close: async number => (await snapshots[number].close()) ?? null,
  }
  console.log('ready')
  for await (const line of require('node:readline').createInterface({ input: process.stdin })) {
    const [name, ...rest] = JSON.parse(line)
    const answer = await calls[name](...rest).then(
      value => ({ value }),
      ({ code, state, stack }) => ({ code: code ?? stack, state }),
    )
    console.log(JSON.stringify({ ...answer, id: workspace.lastRequestId, pid: process.pid }))
  }
}

main()
