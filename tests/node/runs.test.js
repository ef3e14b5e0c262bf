const assert = require('node:assert/strict')
const { spawnSync } = require('node:child_process')
const crypto = require('node:crypto')
const { getEventListeners } = require('node:events')
const fs = require('node:fs')
const { PassThrough, Readable } = require('node:stream')
const { YSB, boxed, sleep, started, until } = require('./box')

boxed('a result has the fields of the report of ysb run', async box => {
  const sandbox = await box.open()
  const run = await sandbox.run({ command: 'echo out; echo err >&2; touch f; exit 3' })
  assert.deepEqual([run.exitCode, run.signal, run.stdout, run.stderr], [3, null, 'out\n', 'err\n'])
  const report = `${box.root}/report.json`
  spawnSync(YSB, [
    ...['run', '--workspace', box.workspace, '--state-root', box.stateRoot, '--report', report],
    ...['--', 'touch', 'f'],
  ])
  const theirs = JSON.parse(fs.readFileSync(report))
  assert.deepEqual(
    Object.keys(theirs).filter(key => !(key in run)),
    [],
  )
  assert.deepEqual([run.changes, run.isolation.view], [theirs.changes, theirs.isolation.view])
})

boxed('the ways in which a command ends', async box => {
  const sandbox = await box.open()
  const missing = await sandbox.run({ argv: ['no-such-program'] })
  assert.equal(missing.exitCode, 127)
  assert.match(missing.problem, /no-such-program/)
  const killed = await sandbox.run({ command: 'kill -9 $$' })
  assert.deepEqual([killed.exitCode, killed.signal, killed.draft], [137, 9, null])
  const late = await sandbox.run({ argv: ['sleep', '60'], timeoutMs: 50 })
  assert.deepEqual([late.exitCode, late.timedOut], [124, true])
  await sandbox.setPolicy({ limits: { timeoutMs: 50 } })
  assert((await sandbox.run({ argv: ['sleep', '60'] })).timedOut)
  assert.equal((await sandbox.run({ argv: ['sleep', '0.2'], timeoutMs: Infinity })).exitCode, 0)
})

boxed('arguments, directory and environment', async box => {
  box.write('sub/f', '')
  fs.symlinkSync(box.home, box.path('out'))
  process.env.HOST_SECRET = 'secret'
  const sandbox = await box.open()
  for (let round = 0; round < 3; round++) {
    assert.equal((await sandbox.run({ argv: ['printf', '%s|', '', '$a b', 'é'] })).stdout, '|$a b|é|')
    assert.equal((await sandbox.run({ command: 'pwd' })).stdout, `${box.workspace}\n`)
    assert.equal((await sandbox.run({ command: 'ls', cwd: 'sub' })).stdout, 'f\n')
    const env = { A: `a=${round}`, B: undefined }
    assert.equal(
      (await sandbox.run({ command: 'echo $A/${B-no}/$HOST_SECRET', env })).stdout,
      `a=${round}/no/\n`,
    )
    process.env.TZ = `Etc/GMT+${round}`
    assert.equal((await sandbox.run({ command: 'echo $A$TZ' })).stdout, `Etc/GMT+${round}\n`)
  }
  for (const cwd of ['..', '/tmp', 'out', 'absent', 'sub/f'])
    await assert.rejects(sandbox.run({ command: 'true', cwd }), { code: 'usage', message: /cwd/ })
})

boxed('allowRead and runtimes hold for one run', async box => {
  const tool = `${box.home}/.nvm/versions/node/v1/bin`
  box.write(`${tool}/node`, '')
  box.write(`${box.root}/sdk/f`, 'sdk')
  const before = process.env.PATH
  process.env.PATH = `${tool}:${before}`
  try {
    const sandbox = await box.open()
    const sees = async (file, options) =>
      (await sandbox.run({ argv: ['cat', file], ...options })).exitCode === 0
    assert(await sees(`${box.root}/sdk/f`, { allowRead: [`${box.root}/sdk`] }))
    assert(!(await sees(`${box.root}/sdk/f`)))
    assert(await sees(`${tool}/node`, { runtimes: ['node'] }))
    assert(!(await sees(`${tool}/node`, { runtimes: ['python'] })))
    assert(!(await sees(`${tool}/node`, { runtimes: [] })))
    assert(await sees(`${tool}/node`))
    await sandbox.setPolicy({ runtimes: ['python'] })
    assert(!(await sees(`${tool}/node`, { runtimes: ['node'] })), 'a run cannot widen the policy')
  } finally {
    process.env.PATH = before
  }
})

boxed('output arrives while the command runs, in whole characters', async box => {
  const sandbox = await box.open()
  const chunks = []
  const command = String.raw`printf 'a\342\202'; read go; printf '\254\377\342' `
  const run = await started(sandbox, { command, onStdout: chunk => chunks.push(chunk) })
  assert.deepEqual(chunks.map(String), ['a'])
  run.stdin.end('\n')
  await run.result
  assert.match(String(chunks[1]), /^€/)
  assert.equal(Buffer.concat(chunks).toString('hex'), '61e282acffe2')
})

boxed('a result keeps the head and the tail, and a listener gets all', async box => {
  const sandbox = await box.open({ policy: { limits: { outputBytes: 1000 } } })
  let seen = 0
  const run = await sandbox.run({ command: 'seq 300000 >&2', onStderr: chunk => (seen += chunk.length) })
  assert.equal(seen, 1988895)
  assert.deepEqual([run.truncated, run.dropped], [true, { stdout: 0, stderr: seen - 1000 }])
  assert.match(run.stderr, /^1\n2\n[^]*\n\[1987895 bytes cut\]\n[^]*\n300000\n$/)
})

boxed("a listener's promise holds the command back, but not its cancellation", async box => {
  const sandbox = await box.open()
  let seen = 0
  const run = sandbox.start({ argv: ['yes'], onStdout: chunk => new Promise(() => (seen += chunk.length)) })
  await until(() => seen, 'output')
  await sleep(200)
  assert(seen < 1 << 20, `${seen} bytes came`)
  run.cancel()
  assert((await run.result).cancelled)
  assert.equal((await sandbox.run({ command: 'echo next' })).stdout, 'next\n')
})

boxed('a listener that throws ends its run', async box => {
  const sandbox = await box.open()
  const fault = new Error('mine')
  for (const onStdout of [() => assert.fail(fault), () => Promise.reject(fault)])
    await assert.rejects(sandbox.run({ command: 'echo; sleep 600', onStdout }), fault)
})

boxed('stdin is data, a stream or nothing, and none of it reaches the next run', async box => {
  const sandbox = await box.open()
  const large = crypto.randomBytes(5 << 20)
  const sum = crypto.createHash('sha256').update(large).digest('hex')
  async function* pieces() {
    yield 'a'
    yield Buffer.from('b')
  }
  const cat = async stdin => (await sandbox.run({ argv: ['cat'], stdin })).stdout
  assert.equal((await sandbox.run({ argv: ['sha256sum'], stdin: large })).stdout, `${sum}  -\n`)
  assert.deepEqual(
    [await cat(pieces()), await cat(Readable.from(['c'])), await cat(''), await cat()],
    ['ab', 'c', '', ''],
  )
  const endless = new PassThrough()
  for (const stdin of [large, endless, large]) {
    assert.equal((await sandbox.run({ argv: ['true'], stdin })).exitCode, 0)
    assert.deepEqual(await Promise.all([cat('x'), cat('y')]), ['x', 'y'])
  }
  assert(!endless.destroyed)
})

boxed('a stdin that fails is not taken for its end', async box => {
  const sandbox = await box.open()
  const stdin = new PassThrough()
  const run = await started(sandbox, { command: 'echo; cat; touch finished', stdin })
  stdin.destroy(new Error('broken source'))
  await assert.rejects(run.result, /broken source/)
  assert.deepEqual(await sandbox.drafts(), [])
})

boxed('a terminal can be typed at and resized', async box => {
  const sandbox = await box.open()
  let screen = ''
  const command =
    'stty size; while [ "$(stty size)" != "50 132" ]; do sleep 0.01; done; echo resized; exec sleep 600'
  const run = sandbox.start({
    command,
    pty: { rows: 30, columns: 100 },
    onStdout: chunk => (screen += chunk),
  })
  await until(() => screen.includes('30 100'), 'the first size')
  run.resize({ rows: 50, columns: 132 })
  await until(() => screen.includes('resized'), 'the second size')
  run.stdin.write('\x03')
  assert.equal((await run.result).exitCode, 130)
  assert.equal((await sandbox.run({ command: 'test -t 0 && stty size', pty: true })).stdout, '24 80\r\n')
})

boxed('a run is cancelled before it starts, or while it runs', async box => {
  const sandbox = await box.open()
  await assert.rejects(sandbox.run({ command: 'true', signal: AbortSignal.abort() }), { code: 'cancelled' })
  for (let delay = 0; delay < 12; delay++) {
    const early = new AbortController()
    const ended = sandbox.run({ argv: ['sleep', '600'], signal: early.signal }).catch(error => error)
    await (delay % 3 ? sleep(delay / 3) : null)
    early.abort()
    assert((await ended).cancelled ?? (await ended).code === 'cancelled')
  }
  const stop = new AbortController()
  const run = await started(sandbox, { command: 'touch f; echo; exec sleep 600', signal: stop.signal })
  stop.abort()
  const { cancelled, exitCode, changes } = await run.result
  assert.deepEqual([cancelled, exitCode, changes.length], [true, 143, 1])
})

boxed('one signal cancels many runs, each once', async box => {
  const sandbox = await box.open()
  const stop = new AbortController()
  const command = 'trap "sleep 0.1; exit 9" TERM; echo; while :; do sleep 1; done'
  const runs = await Promise.all([1, 2, 3].map(() => started(sandbox, { command, signal: stop.signal })))
  await sandbox.run({ command: 'true', signal: stop.signal })
  assert.equal(getEventListeners(stop.signal, 'abort').length, 1)
  stop.abort()
  for (const run of runs) assert.equal((await run.result).exitCode, 9)
  assert.equal(getEventListeners(stop.signal, 'abort').length, 0)
})

boxed('runs overlap without seeing each other, and idle lanes end', async box => {
  const sandbox = await box.open()
  const numbers = [...Array(12).keys()]
  const runs = await Promise.all(
    numbers.map(n => started(sandbox, { command: `touch ${n} /tmp/${n}; echo; cat; ls; ls /tmp/[0-9]*` })),
  )
  for (const run of runs) run.stdin.end()
  for (const n of numbers) assert.equal((await runs[n].result).stdout, `\n${n}\n/tmp/${n}\n`)
  await until(() => box.roles('journald').length <= 3, 'all but two lanes to end')
})

boxed('a sandbox that was built ahead shows the present workspace and policy', async box => {
  const sandbox = await box.open()
  const command = 'cat f d/* d/.env /tmp/left ~/left 2>/dev/null; echo x | tee /tmp/left ~/left >/dev/null'
  for (let round = 0; round < 30; round++) {
    fs.rmSync(box.path('d'), { recursive: true, force: true })
    box.write('f', `${round}`)
    box.write(`d/${round}`, '+')
    if (round % 2) box.write('d/.env', 'secret')
    if (round % 5 === 0) await sandbox.setPolicy({ filesystem: { denyRead: round % 10 ? ['f'] : [] } })
    assert.equal((await sandbox.run({ command })).stdout, round % 10 < 5 ? `${round}+` : '+')
    if (round % 3) await sleep(10)
  }
})

boxed('events tell of each step, and the owner reaches the journal', async box => {
  const sandbox = await box.open()
  const seen = []
  for (const event of ['progress', 'draft', 'run', 'transaction'])
    sandbox.on(event, detail => seen.push(detail.phase ?? event))
  const owner = { sessionId: 's', runId: 'r', toolCallId: 't' }
  const run = await sandbox.run({ command: 'touch f', owner })
  await run.draft.commit()
  assert.equal(seen.join(' '), 'surveying running sealing draft run committing transaction draft')
  assert.deepEqual(
    (await sandbox.runs()).map(each => [each.runId, each.owner]),
    [[run.runId, owner]],
  )
  assert.deepEqual(box.ysb('log')[0].owner, owner)
  assert.deepEqual(
    (await sandbox.audit()).map(entry => entry.event),
    ['run-started', 'run-ended', 'commit'],
  )
  const later = await sandbox.run({ command: 'true' })
  const ids = list => list.map(each => each.runId)
  assert.deepEqual(ids(await sandbox.runs({ limit: 1 })), [later.runId])
  assert.deepEqual(ids(await sandbox.audit({ limit: 2 })), [later.runId, later.runId])
})
