// The read bridge over its named pipe, with each client.
const assert = require('node:assert/strict')
const { createHash, randomBytes } = require('node:crypto')
const { boxTest } = require('./box')

const bridged = (box, ...argv) => box.run(['--bridge', 'workspace-read', '--', ...argv])

boxTest('each client reads through the bridge, and no secret', async box => {
  const large = randomBytes(3 << 20)
  const digest = createHash('sha256').update(large).digest('hex')
  box.write('large.bin', large)
  box.write('a.txt', 'plain')
  box.write('.env', 'secret')
  box.write(
    'read.js',
    `const bridge = require(process.env.YCODE_SANDBOX_BRIDGE)
     const blocking = Array.from({ length: 40 }, () => bridge.connectSync())
     console.log(require('crypto').createHash('sha256').update(blocking[39].readFileSync('large.bin')).digest('hex'))
     bridge.connect().then(async workspace => {
       const reads = await Promise.all(Array.from({ length: 200 }, () => workspace.readFile('a.txt')))
       console.log([...new Set(reads.map(String))].join(), await workspace.readFile('.env').catch(error => error.code))
     })`,
  )
  const python = `import hashlib, ycode_sandbox_bridge as b; print(hashlib.sha256(b.connect().read_file("large.bin")).hexdigest())`
  const inNode = await bridged(box, 'node', 'read.js')
  assert.equal(inNode.stdout, `${digest}\nplain hidden\n`, inNode.stderr)
  const inPython = await bridged(box, 'python', '-B', '-c', python)
  assert.equal(inPython.stdout.trim(), digest, inPython.stderr)
  const inShell = await bridged(box, 'cmd', '/c', 'ysb-bridge read a.txt')
  assert.deepEqual([inShell.stdout, inShell.code], ['plain', 0], inShell.stderr)
})

for (const [when, afterwards] of [
  ['and waits', 'setTimeout(() => {}, 120000)'],
  ['as it exits', ''],
])
  boxTest(`a client that breaks the protocol ${when} fails the run`, async box => {
    const script = `fs.writeSync(fs.openSync(process.env.YCODE_SANDBOX_BRIDGE_ADDRESS, 'r+'), 'no frame'); ${afterwards}`
    const { code, report } = await bridged(box, 'node', '-e', script)
    assert.deepEqual([code, report.denials.length], [125, 1])
  })
