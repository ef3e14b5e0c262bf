// Times runs from a long-lived host, and prints {name: median seconds}. Usage: warm.js SETTINGS_AS_JSON
const assert = require('node:assert/strict')
const { spawn } = require('node:child_process')
const { once } = require('node:events')
const { setTimeout: sleep } = require('node:timers/promises')
const { Sandbox } = require('ycode-sandbox')

// Every contender tidies up after it has reported, which must not fall in the next one's turn.
const PAUSE_MS = 15
const WARM_UP = 3

const { installation, workspace, stateRoot, bubblewrap, rounds, job } = JSON.parse(process.argv[2])

async function spawned([program, ...words]) {
  const child = spawn(program, words, { cwd: workspace, stdio: ['ignore', 'pipe', 'pipe'] })
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', chunk => (output += chunk))
  assert.equal((await once(child, 'close'))[0], 0, output)
}

async function medians(count, contenders, pause = PAUSE_MS) {
  const samples = Object.entries(contenders).map(([name, perform]) => ({ name, perform, times: [] }))
  for (let round = -WARM_UP; round < Math.min(count, rounds ?? count); round++) {
    for (const { perform, times } of samples.reverse()) {
      await perform.before?.()
      if (pause) await sleep(pause)
      const start = performance.now()
      await perform()
      if (round >= 0) times.push((performance.now() - start) / 1000)
    }
  }
  return Object.fromEntries(
    samples.map(({ name, times }) => [name, times.sort((a, b) => a - b)[times.length >> 1]]),
  )
}

async function sandboxRuntime() {
  const { SandboxManager } = await import('./peers/node_modules/@anthropic-ai/sandbox-runtime/dist/index.js')
  await SandboxManager.initialize({
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: { denyRead: [], allowWrite: [workspace], denyWrite: [] },
  })
  const times = await medians(10, {
    'sandbox-runtime': async () => {
      await spawned(['/bin/sh', '-c', await SandboxManager.wrapWithSandbox('true')])
      SandboxManager.cleanupAfterCommand()
    },
  })
  await SandboxManager.reset()
  return times
}

const jobs = {
  async true(run) {
    const ours = () => run('true')
    return {
      ...(await medians(1000, { 'back to back': ours }, 0)),
      ...(await medians(200, { ours, bubblewrap: () => spawned(bubblewrap) })),
      ...(await sandboxRuntime()),
    }
  },
  repeat: async run => ({
    ...(await medians(200, { true: () => run('true') })),
    ...(await medians(5, { read: () => run('sh', '-c', 'cat part*/*/* > /dev/null') })),
  }),
  git: run => medians(20, { ours: () => run('git', 'status'), outside: () => spawned(['git', 'status']) }),
  async drafts(run, sandbox) {
    const edit = async draft => {
      const { changes } = await sandbox.run({ argv: ['sh', '-c', 'echo >> part0/unit0/file0.c'], draft })
      assert.equal(changes.length, 1)
    }
    // Each follows a run in the same draft, as in an agent's session.
    const after = name => {
      let draft
      return Object.assign(() => edit(draft), { before: () => edit((draft = name())) })
    }
    let fresh = 0
    for (let count = 0; count < 98; count++) await edit('old')
    return medians(40, {
      second: after(() => `fresh-${fresh++}`),
      hundredth: after(() => 'old'),
      large: after(() => 'large'),
    })
  },
  async mcp(run, sandbox) {
    const sdk = './peers/node_modules/@modelcontextprotocol/sdk/dist/cjs/client'
    const client = new (require(`${sdk}/index.js`).Client)({ name: 'bench', version: '1' })
    const server = require.resolve('./node_modules/ycode-sandbox/dist/mcp/main.js')
    const args = [server, '--workspace', workspace, '--state-root', stateRoot]
    await client.connect(new (require(`${sdk}/stdio.js`).StdioClientTransport)({ command: 'node', args }))
    const tool = (name, input) => async () =>
      assert(!(await client.callTool({ name, arguments: input })).isError)
    const path = 'part0/unit0/file0.c'
    const times = await medians(200, {
      'run tool': tool('execute_command', { command: 'true' }),
      run: () => sandbox.run({ command: 'true', draft: 'library' }),
      'read tool': tool('read_file', { path }),
      read: () => sandbox.readFile(path, { draft: 'library' }),
    })
    Object.assign(times, await medians(100, { ping: () => client.ping() }))
    await client.close()
    return times
  },
  async centre(run, sandbox) {
    const server = require.resolve('./node_modules/ycode-sandbox/dist/centre-page/serve.js')
    const child = spawn('node', [server, '--workspace', workspace, '--state-root', stateRoot])
    process.on('exit', () => child.kill())
    const { chromium } = require('./peers/node_modules/playwright-core')
    const [[address], browser] = await Promise.all([
      once(child.stdout, 'data'),
      chromium.launch({ executablePath: '/usr/bin/chromium', args: ['--disable-background-networking'] }),
    ])
    const page = await browser.newPage()
    await page.goto(String(address))
    const times = {}
    for (const [name, command, list] of [
      ['files', 'seq -f f%g 30000 | xargs touch', '.rows'],
      ['lines', `seq -f 'int value%g = compute("text", 1); // why' 50000 > a.c`, '.diff'],
    ]) {
      const { draft } = await sandbox.run({ command })
      await draft.keep()
      const show = () =>
        page.reload().then(() =>
          page.evaluate(async css => {
            while (!document.querySelector(css)) await new Promise(requestAnimationFrame)
          }, `${list} input`),
        )
      Object.assign(times, await medians(5, { [name]: show }, 200))
      const scrolled = page.locator(list).evaluate(async element => {
        const start = performance.now()
        for (let frame = 0; frame < 120; frame++)
          await new Promise(requestAnimationFrame).then(() => (element.scrollTop += 100))
        return (performance.now() - start) / 120_000
      })
      times[`${name} frame`] = await scrolled
      await draft.discard()
    }
    child.kill()
    await browser.close()
    return times
  },
  files: (run, sandbox) =>
    medians(50, {
      read: () => sandbox.readFile('part0/unit0/file0.c'),
      write: () => sandbox.writeFile('part0/unit0/file0.c', String(Math.random())),
    }),
}

async function main() {
  process.chdir(workspace)
  const sandbox = await Sandbox.open({ installation, workspace, stateRoot })
  const run = async (...argv) => {
    const { exitCode, stderr } = await sandbox.run({ argv })
    assert.equal(exitCode, 0, stderr)
  }
  console.log(JSON.stringify(await jobs[job](run, sandbox)))
  await sandbox.close()
}

main()
