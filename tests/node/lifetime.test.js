// Roles that die, hosts that die, and installations that are damaged.
const assert = require('node:assert/strict')
const { once } = require('node:events')
const fs = require('node:fs')
const { Sandbox } = require('ycode-sandbox')
const { boxed, processes, started, until } = require('./box')

const MARK = `600.${process.pid}`
const sleepers = () => processes().filter(({ argv }) => argv[0] === 'sleep' && argv[1] === MARK)

async function mainJob(box, sandbox) {
  const { draft } = await sandbox.run({ command: 'echo text >job' })
  assert.match(await draft.diff(), /\+text/)
  await draft.commit()
  assert.equal(String(await sandbox.readFile('job')), 'text\n')
  await sandbox.undo((await sandbox.log())[0].id)
  assert(!box.names().includes('job'))
}

boxed('a role that dies while idle is replaced', async box => {
  const sandbox = await box.open()
  for (const name of ['drafter', 'launcher', 'journald', 'fsreader', 'fswriter']) {
    await mainJob(box, sandbox)
    const deaths = []
    sandbox.on('role-died', ({ role, error }) => deaths.push([role, error.code]))
    const ours = box
      .roles(name)
      .filter(({ pid }) =>
        fs.readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').split(' ').includes(`${pid}`),
      )
    for (const { pid } of ours) process.kill(pid, 'SIGKILL')
    await until(() => deaths.length >= ours.length, `the death of ${name}`)
    assert.deepEqual(deaths[0], [name, 'role-died'])
  }
  await mainJob(box, sandbox)
})

boxed('a run or a read goes on although its roles have only just died', async box => {
  const sandbox = await box.open()
  await mainJob(box, sandbox)
  for (const name of ['drafter', 'launcher', 'fsreader']) box.kill(name)
  // Without yielding, so that the host cannot have noticed.
  while (box.roles('drafter').length + box.roles('launcher').length + box.roles('fsreader').length);
  const [run, entries] = await Promise.all([sandbox.run({ command: 'echo again' }), sandbox.readdir()])
  assert.deepEqual([run.stdout, entries], ['again\n', []])
})

boxed('a role that dies during a run ends it with a named error', async box => {
  const sandbox = await box.open()
  for (const name of ['launcher', 'drafter']) {
    const run = await started(sandbox, { command: `touch f; echo; sleep ${MARK}` })
    box.kill(name)
    await assert.rejects(run.result, { code: 'role-died', message: new RegExp(name) })
    await until(() => !sleepers().length, 'the command to end')
    await mainJob(box, sandbox)
    assert.deepEqual(await sandbox.drafts(), [])
  }
})

boxed('a run whose journald dies still reports how it ended', async box => {
  const sandbox = await box.open()
  const run = await started(sandbox, { command: 'echo; cat; exit 7' })
  box.kill('journald')
  await until(() => !box.roles('journald').length, 'its end')
  run.stdin.end()
  const { exitCode, auditFailed } = await run.result
  assert.deepEqual([exitCode, auditFailed], [7, true])
  await mainJob(box, sandbox)
})

const MANY = 3000

/** Calls `act` as soon as a commit has reached the workspace. */
function atFirstChange(box, act) {
  return new Promise(resolve => {
    const watcher = fs.watch(box.workspace, () => {
      watcher.close()
      resolve()
    })
  }).then(act)
}

/** Each attempt must be all or nothing. One that the commit outran is undone, and made again. */
async function untilInterrupted(box, attempt) {
  await until(async () => {
    const sandbox = await attempt()
    const [{ state }] = await sandbox.log()
    assert.equal(box.names().length, { committed: MANY, aborted: 0 }[state])
    if (state === 'committed') await sandbox.undo()
    await sandbox.close()
    return state === 'aborted'
  }, 'a kill in mid-commit')
}

boxed('a commit whose fswriter dies is all or nothing, and says that it does not know which', box =>
  untilInterrupted(box, async () => {
    const sandbox = await box.open()
    const { draft } = await sandbox.run({ command: `seq ${MANY} | xargs touch` })
    const died = new Promise(resolve => sandbox.on('role-died', resolve))
    const killed = atFirstChange(box, () => box.kill('fswriter'))
    const [ended] = await Promise.all([draft.commit().catch(error => error), killed, died])
    if (ended instanceof Error)
      assert.deepEqual([ended.code, /unknown/.test(ended.message)], ['role-died', true])
    else assert.equal(box.names().length, MANY)
    return sandbox
  }),
)

boxed('open rolls back a commit that a crash interrupted', box =>
  untilInterrupted(box, async () => {
    const host = box.host(`await (await sandbox.run({ command: 'seq ${MANY} | xargs touch' })).draft.commit()
      setInterval(() => {}, 1000)`)
    await atFirstChange(box, () => {
      // Stopped, it can neither recover by itself nor take its fswriter with it.
      host.kill('SIGSTOP')
      box.kill('fswriter')
      host.kill('SIGKILL')
    })
    await until(() => !box.roles().length, 'every role to end')
    return box.open()
  }),
)

boxed('close kills the runs, waits for every role, and can be repeated', async box => {
  const sandbox = await box.open()
  await mainJob(box, sandbox)
  const { draft } = await sandbox.run({ command: 'touch kept' })
  const run = await started(sandbox, { command: `trap '' TERM; setsid sleep ${MARK} & echo; wait` })
  const queued = assert.rejects(sandbox.run({ command: 'true' }), { code: 'closed' })
  const commit = draft.commit()
  await Promise.all([sandbox.close(), sandbox[Symbol.asyncDispose](), queued, commit])
  assert((await run.result).cancelled)
  assert.deepEqual([box.roles(), sleepers(), box.draftDirectories(), box.names()], [[], [], [], ['kept']])
  for (const call of [
    () => sandbox.run({ command: 'true' }),
    () => sandbox.readFile('f'),
    () => sandbox.undo(),
  ])
    await assert.rejects(call, { code: 'closed' })
})

boxed('a host that is killed, or exits, leaves nothing behind', async box => {
  for (const end of ['process.kill(process.pid, "SIGKILL")', 'process.exit(0)']) {
    const host = box.host(`
      for (let i = 0; i < 3; i++) await sandbox.run({ command: 'true' })
      await sandbox.run({ command: 'touch f; setsid sleep ${MARK} & echo; wait', onStdout: () => ${end} })`)
    await once(host, 'exit')
    await until(() => !box.roles().length && !sleepers().length, 'every process to end')
    assert.deepEqual([box.draftDirectories(), box.names()], [[], []])
  }
})

boxed('a sandbox that was never closed lets its host exit, with its draft flushed', async box => {
  const host = box.host(`for (const command of ['true', 'true', 'touch f']) await sandbox.run({ command })`)
  assert.deepEqual(await once(host, 'exit'), [0, null])
  await until(() => !box.roles().length, 'every role to end')
  const [shelf] = fs.readdirSync(`${box.stateRoot}/drafts`)
  assert(fs.existsSync(`${box.stateRoot}/drafts/${shelf}/${box.ysb('drafts')[0].id}/flushed`))
})

boxed('nothing runs and nothing is written once a component is altered', async box => {
  const installation = box.installation()
  const sandbox = await box.open({ installation })
  await mainJob(box, sandbox)
  assert((await sandbox.status()).installed)
  const { draft } = await sandbox.run({ command: 'touch f' })
  const file = `${installation}/libexec/ycode-sandbox/fsreader`
  const original = fs.readFileSync(file)
  const replace = content => {
    fs.rmSync(file, { force: true })
    if (content) fs.writeFileSync(file, content, { mode: 0o755 })
  }
  for (const content of [Buffer.concat([original.subarray(0, -1), Buffer.from('x')]), null]) {
    replace(content)
    for (const call of [
      () => sandbox.run({ command: 'true' }),
      () => draft.commit(),
      () => box.open({ installation }),
    ])
      await assert.rejects(call, { code: 'component', message: /fsreader/ })
    for (const status of [await sandbox.status(), await Sandbox.status({ installation })])
      assert.deepEqual([status.installed, status.error.code], [false, 'component'])
  }
  replace(original)
  await mainJob(box, sandbox)
})

boxed('a manifest of another build, or with a component left out, is refused', async box => {
  const installation = box.installation()
  const file = `${installation}/libexec/ycode-sandbox/manifest.json`
  const manifest = JSON.parse(fs.readFileSync(file))
  for (const change of [
    { sources: '0' },
    { protocol: 0 },
    { components: manifest.components.slice(1) },
    { components: 1 },
  ]) {
    fs.writeFileSync(file, JSON.stringify({ ...manifest, ...change }))
    await assert.rejects(box.open({ installation }), { code: 'component' })
  }
})
