// No Electron runs here. The handlers and the preload are joined by stand-ins for its few objects.
const assert = require('node:assert/strict')
const { randomUUID } = require('node:crypto')
const { EventEmitter } = require('node:events')
const fs = require('node:fs')
const vm = require('node:vm')
const { attachSandbox, preloadPath } = require('ycode-sandbox/electron')
const { PACKAGE, boxed, started, until } = require('./box')

const URL = 'file:///app/index.html'

function application(sandbox) {
  const handlers = new Map()
  const app = Object.assign(new EventEmitter(), {
    exited: false,
    quit() {
      let prevented = false
      app.emit('will-quit', { preventDefault: () => (prevented = true) })
      app.exited = !prevented
    },
  })
  const ipcMain = { handle: handlers.set.bind(handlers), removeHandler: handlers.delete.bind(handlers) }
  const attachment = attachSandbox({ app, ipcMain, sandbox })

  /** A window, with what its preload gives the page. Like a sandboxed one, it can require only `electron`. */
  function open(page) {
    const window = { contents: { mainFrame: { url: page?.url ?? URL } } }
    window.frame = window.contents.mainFrame
    window.invoke = async (channel, ...given) =>
      structuredClone(
        await handlers.get(channel)({ sender: window.contents, senderFrame: window.frame }, ...given),
      )
    const electron = {
      contextBridge: { exposeInMainWorld: (name, api) => (window[name] = api) },
      ipcRenderer: { invoke: window.invoke },
    }
    const require = name => (assert.equal(name, 'electron'), electron)
    vm.compileFunction(fs.readFileSync(preloadPath, 'utf8'), ['require', 'exports'])(require, {})
    if (page) attachment.trust(window.contents, page)
    return window
  }
  return { app, attachment, handlers, open }
}

boxed("only the application's own top-level frame is answered", async box => {
  const { open, attachment } = application(await box.open())
  const window = open({ url: URL, sessionId: 's' })
  const status = await window.ycode.app.sandboxStatus()
  assert(status.installed && status.ready && !JSON.stringify(status).includes('/'))
  window.frame.url = `${URL}?query#route`
  await window.ycode.app.sandboxStatus()

  const denied = { code: 'denied' }
  await assert.rejects(open().ycode.app.sandboxStatus(), denied)
  for (const url of [
    'file:///app/other.html',
    'file://host/app/index.html',
    'https://example.org/',
    'about:blank',
    '',
  ]) {
    window.frame.url = url
    await assert.rejects(window.ycode.app.sandboxStatus(), denied, url)
  }
  window.frame.url = URL
  for (window.frame of [{ url: URL }, null]) await assert.rejects(window.ycode.app.sandboxStatus(), denied)

  const served = open({ url: 'app://main/index.html', sessionId: 's' })
  served.frame.url = 'app://main/settings'
  await served.ycode.app.sandboxStatus()
  served.frame.url = 'app://other/index.html'
  await assert.rejects(served.ycode.app.sandboxStatus(), denied)
  assert.throws(() => attachment.trust({}, { url: 'data:text/html,', sessionId: 's' }), { code: 'usage' })
  assert.throws(() => attachment.trust({}, { url: URL, sessionId: '' }), { code: 'usage' })
})

boxed("a page sees its own session's operations, by two UUIDs and nothing else", async box => {
  box.write('f', 'text')
  const sandbox = await box.open()
  const script = `const bridge = require(process.env.YCODE_SANDBOX_BRIDGE).connectSync()
    bridge.readFileSync('f'); process.stdout.write(bridge.lastRequestId)`
  const owner = { sessionId: 'mine' }
  const { runId, stdout } = await sandbox.run({
    argv: ['node', '-e', script],
    bridge: 'workspace-read',
    owner,
  })
  const { open } = application(sandbox)
  const [mine, other] = ['mine', 'other'].map(sessionId => open({ url: URL, sessionId }))

  assert.equal((await mine.ycode.app.sandboxBrokerOperation(runId, stdout)).state, 'succeeded')
  const refusals = await Promise.all(
    [runId, randomUUID()].map(id => other.ycode.app.sandboxBrokerOperation(id, stdout).catch(error => error)),
  )
  assert.deepEqual([refusals[0].code, refusals[0]], ['not-found', refusals[1]])
  for (const given of [
    [runId],
    [runId, ''],
    ['../x', stdout],
    [[runId], stdout],
    [`${runId}\n`, stdout],
    [runId, stdout, box.root],
  ]) {
    const { error } = await mine.invoke('ycode-sandbox:sandboxBrokerOperation', ...given)
    assert.equal(error.code, 'usage')
  }
})

boxed('a page learns that the sandbox did not open', async box => {
  const { app, open } = application(box.open({ policy: { preset: 'lax' } }))
  const { installed, ready } = await open({ url: URL, sessionId: 's' }).ycode.app.sandboxStatus()
  assert.deepEqual([installed, ready], [true, false])
  app.quit()
  await until(() => app.exited, 'the quit')
})

boxed('quitting waits until the runs have been cancelled', async box => {
  const sandbox = await box.open()
  const detached = application(sandbox)
  detached.attachment.detach()
  detached.app.quit()
  assert.deepEqual([detached.handlers.size, detached.app.exited], [0, true])

  const { app } = application(sandbox)
  const run = await started(sandbox, { command: 'echo; sleep 600' })
  app.quit()
  assert(!app.exited)
  await until(() => app.exited, 'the quit')
  assert.deepEqual([(await run.result).cancelled, box.roles()], [true, []])
})

// A directory stands for the archive: Electron makes one look like that to `require` and `fs`.
boxed('the executables are found beside an asar archive', async box => {
  const [archive, unpacked] = ['app.asar', 'app.asar.unpacked'].map(
    name => `${box.root}/x.asar.d/${name}/node_modules`,
  )
  for (const part of ['ycode-sandbox/dist', 'ycode-sandbox/package.json', '@msgpack'])
    fs.cpSync(`${PACKAGE}/../${part}`, `${archive}/${part}`, { recursive: true })
  const { Sandbox } = require(`${archive}/ycode-sandbox`)
  assert.match((await Sandbox.status()).error.remedy, /asarUnpack/)
  fs.cpSync(`${PACKAGE}/native`, `${unpacked}/ycode-sandbox/native`, { recursive: true })
  const sandbox = await Sandbox.open({ workspace: box.workspace, stateRoot: box.stateRoot })
  box.opened.push(sandbox)
  assert.equal((await sandbox.run({ command: 'echo hello' })).stdout, 'hello\n')
})

boxed('the security centre is for windows that were trusted with it', async box => {
  const { open } = application(await box.open())
  await assert.rejects(open({ url: URL, sessionId: 's' }).ycode.centre.pulse(), { code: 'denied' })
  const { centre } = open({ url: URL, sessionId: 's', centre: {} }).ycode
  assert.deepEqual((await centre.pulse()).drafts, [])
  assert.equal((await centre.policy()).editable, false)
  await assert.rejects(centre.review(box.workspace), { code: 'usage' })
})
