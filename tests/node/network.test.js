// Names below .localhost are never looked up, and no other name is allowed here, so no packet leaves.
const assert = require('node:assert/strict')
const { once } = require('node:events')
const http = require('node:http')
const { boxed, started, until } = require('./box')

for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name]

async function serve(context, answer = (_, reply) => reply.end('site')) {
  const server = http.createServer(answer).listen(0, '127.0.0.1')
  await once(server, 'listening')
  context.after(() => {
    server.close()
    server.closeAllConnections()
  })
  return server.address().port
}

const status = url => `curl -s -o /dev/null -w '%{http_code} ' ${url}`

boxed('each run has the hosts of the policy, and its own', async (box, context) => {
  const [listed, own] = [await serve(context), await serve(context)]
  const sandbox = await box.open({ policy: { network: { allowedDomains: [`127.0.0.1:${listed}`] } } })
  const command = [listed, own].map(port => status(`127.0.0.1:${port}`)).join(';')
  for (const allowHosts of [[], [], [], [`localhost:${own}`], [], []]) {
    const run = await sandbox.run({ command, allowHosts })
    assert.equal(run.stdout, allowHosts.length ? '200 200 ' : '200 000 ')
    assert.deepEqual([run.denials, run.isolation.network], [[], 'allowlist'])
  }
  const owner = { sessionId: 's', runId: 'r', toolCallId: 't' }
  const run = await sandbox.run({
    command: status("--noproxy '' unlisted.localhost"),
    owner,
    bridge: 'workspace-read',
  })
  assert.deepEqual(JSON.parse(run.denials[0].policy), { network: { allowedDomains: ['unlisted.localhost'] } })
  const [entry] = (await sandbox.audit()).filter(each => each.outcome === 'unlisted')
  assert.deepEqual(
    [entry.runId, entry.owner, entry.connection.host],
    [run.runId, owner, 'unlisted.localhost'],
  )
  await until(() => !box.roles('egress').length, 'every egress to end')
})

boxed('onNetworkRequest is asked once for each host, while the command waits', async (box, context) => {
  const port = await serve(context)
  const asked = []
  const network = { allowedDomains: [`127.0.0.1:${port}`], deniedDomains: ['never.localhost'] }
  const onNetworkRequest = async request => {
    asked.push(`${request.host}:${request.port}`)
    await new Promise(resolve => setTimeout(resolve, 50))
    return { 'yes.localhost': true, 'truthy.localhost': 'yes' }[request.host]
  }
  const sandbox = await box.open({ policy: { network }, onNetworkRequest })
  const get = name => status(`--noproxy '' ${name}.localhost:${port}`)
  const command = `${get('yes')} & ${get('yes')}; wait; ${['no', 'no', 'truthy', 'never'].map(get).join(';')}`
  const run = await sandbox.run({ command })
  assert.equal(run.stdout, '200 200 403 403 403 403 ')
  assert.deepEqual(
    asked,
    ['yes', 'no', 'truthy'].map(name => `${name}.localhost:${port}`),
  )
  assert.equal(run.denials.length, 3)
  assert.equal((await sandbox.run({ command: get('yes'), onNetworkRequest: () => false })).stdout, '403 ')
})

boxed('a question that is never answered ends with its run, and one that throws ends the run', async box => {
  const sandbox = await box.open()
  const command = "curl -s --noproxy '' wait.localhost; sleep 100"
  let signal
  const run = sandbox.start({
    command,
    onNetworkRequest: request => new Promise(() => ({ signal } = request)),
  })
  await until(() => signal, 'the question')
  run.cancel()
  assert.match((await run.result).denials[0].message, /wait\.localhost:80/)
  assert(signal.aborted)
  const onNetworkRequest = () => Promise.reject(new Error('no window'))
  await assert.rejects(sandbox.run({ command, onNetworkRequest }), /no window/)
})

boxed('setPolicy reaches a run that is under way', async (box, context) => {
  const port = await serve(context, (request, reply) =>
    reply[request.url === '/' ? 'end' : 'write']('site\n'),
  )
  const policyOf = name => ({ network: { allowedDomains: [`127.0.0.1:${port}`, `${name}.localhost`] } })
  const sandbox = await box.open({ policy: policyOf('old') })
  const get = name => status(`--noproxy '' ${name}.localhost:${port}`)
  const endless = `curl -sN --noproxy '' old.localhost:${port}/endless`
  const run = await started(sandbox, { command: `${endless} || echo cut; ${get('old')}; ${get('new')}` })
  await sandbox.setPolicy(policyOf('new'))
  assert.equal((await run.result).stdout, 'site\ncut\n403 200 ')
})

boxed('publish leads to a server inside, and a port in use is an error', async (box, context) => {
  const sandbox = await box.open()
  const taken = await serve(context)
  await assert.rejects(sandbox.run({ command: 'true', publish: [taken] }), { code: 'busy' })
  await assert.rejects(sandbox.run({ command: 'true', publish: ['http'] }), { code: 'usage' })

  const probe = http.createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address()
  await new Promise(closed => probe.close(closed))
  const server = "require('http').createServer((_, r) => r.end('inside')).listen(3000, () => console.log())"
  for (let i = 0; i < 2; i++) {
    const run = await started(sandbox, { argv: ['node', '-e', server], publish: [`${port}:3000`] })
    const reply = await fetch(`http://127.0.0.1:${port}/`, { headers: { connection: 'close' } })
    assert.equal(await reply.text(), 'inside')
    run.cancel()
    await run.result
  }
})
