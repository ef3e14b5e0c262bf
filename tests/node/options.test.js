const assert = require('node:assert/strict')
const fs = require('node:fs')
const { Sandbox, findPlaces } = require('ycode-sandbox')
const { boxed } = require('./box')

function naming(name) {
  return error => error.code === 'usage' && error.message.includes(name)
}

boxed('open names a wrong option before it starts anything', async box => {
  const { workspace, stateRoot } = box
  for (const [options, name] of [
    [undefined, 'options'],
    [{ stateRoot }, 'workspace'],
    [{ workspace: 1, stateRoot }, 'workspace'],
    [{ workspace, stateRoot: '' }, 'stateRoot'],
    [{ workspace, stateRoot, polcy: {} }, 'polcy'],
    [{ workspace, stateRoot, policy: [] }, 'policy'],
  ])
    await assert.rejects(Sandbox.open(options), naming(name))
  assert(!fs.existsSync(stateRoot))
})

boxed('open refuses bad places and policies, and leaves no role', async box => {
  for (const [options, code] of [
    [{ workspace: box.path('absent') }, 'workspace'],
    [{ workspace: box.home }, 'workspace'],
    [{ stateRoot: box.path('state') }, 'state-root'],
    [{ policy: { preset: 'lax' } }, 'policy'],
    [{ policy: `${box.root}/absent.json` }, 'policy'],
    [{ policy: '/dev/zero' }, 'policy'],
  ])
    await assert.rejects(box.open(options), { code })
  assert.deepEqual([box.roles(), box.names()], [[], []])
})

boxed("the defaults are ysb's, and the user's policy file holds unless another is given", async box => {
  const policy = `${box.home}/.config/ycode-sandbox/policy.json`
  box.write(policy, '\ufeff{"filesystem": {"denyRead": ["f"]}}\r\n')
  box.write('f', 'text')
  const { workspace, home } = box
  const stateRoot = `${home}/.local/state/ycode-sandbox`
  const places = { workspace, stateRoot, home, policy, policyPlace: policy }
  assert.deepEqual(await findPlaces({ workspace }), places)
  const sandbox = await box.open({ stateRoot: undefined })
  assert.deepEqual([sandbox.stateRoot, sandbox.policy], [stateRoot, { filesystem: { denyRead: ['f'] } }])
  assert.equal((await sandbox.explain('f')).verdict, 'hidden')
  assert.equal(String(await (await box.open({ policy: {} })).readFile('f')), 'text')
})

boxed('run names a wrong option before it starts anything', async box => {
  const sandbox = await box.open()
  const command = 'true'
  for (const [options, name] of [
    ['true', 'options'],
    [{}, 'command or argv'],
    [{ command, argv: ['true'] }, 'command or argv'],
    [{ command: '' }, 'command'],
    [{ command: 'a\0b' }, 'command'],
    [{ argv: [] }, 'argv'],
    [{ argv: [''] }, 'argv[0]'],
    [{ argv: ['a', 1] }, 'argv[1]'],
    [{ argv: ['a', 'x'.repeat(2 << 20)] }, 'argv'],
    [{ command, timeout: 1 }, 'timeout'],
    [{ command, timeoutMs: 0 }, 'timeoutMs'],
    [{ command, timeoutMs: NaN }, 'timeoutMs'],
    [{ command, timeoutMs: '5' }, 'timeoutMs'],
    [{ command, env: { A: 1 } }, 'env.A'],
    [{ command, env: { 'A=B': '' } }, 'env'],
    [{ command, cwd: 1 }, 'cwd'],
    [{ command, stdin: 1 }, 'stdin'],
    [{ command, signal: {} }, 'signal'],
    [{ command, onStdout: true }, 'onStdout'],
    [{ command, pty: { rows: 0, columns: 1 } }, 'pty.rows'],
    [{ command, runtimes: 'node' }, 'runtimes'],
    [{ command, owner: { session: 's' } }, 'owner.session'],
    [{ command, owner: { sessionId: 'x'.repeat(129) } }, 'sessionId'],
  ])
    await assert.rejects(sandbox.run(options), naming(name), name)
  assert.deepEqual(box.roles('launcher'), [])
})

boxed('the other calls name a wrong argument, and an empty selection is not everything', async box => {
  const sandbox = await box.open()
  const { draft } = await sandbox.run({ command: 'touch f' })
  for (const [call, name] of [
    [() => draft.commit({ only: [] }), 'only'],
    [() => draft.commit({ only: [''] }), 'only[0]'],
    [() => draft.commit({ hunks: [] }), 'hunks'],
    [() => draft.commit({ only: 'f' }), 'only'],
    [() => draft.commit({ allowHeld: 'no' }), 'allowHeld'],
    [() => draft.drop({ only: [] }), 'only'],
    [() => draft.discard({ only: ['g'] }), 'discard'],
    [() => sandbox.undo(''), 'transaction'],
    [() => sandbox.undo(null), 'transaction'],
    [() => sandbox.draft(''), 'id'],
    [() => sandbox.discard(), 'id'],
    [() => sandbox.readFile(5), 'path'],
    [() => sandbox.setPolicy(), 'policy'],
    [() => sandbox.log({ limit: 0 }), 'limit'],
  ])
    await assert.rejects(call, naming(name), name)
  assert.deepEqual([box.names(), (await sandbox.drafts()).length], [[], 1])
})
