const assert = require('node:assert/strict')
const { execFileSync } = require('node:child_process')
const fs = require('node:fs')
const { boxed, started } = require('./box')

boxed('review, commit, undo and redo', async box => {
  box.write('old', 'one\n')
  const sandbox = await box.open()
  const { draft, changes } = await sandbox.run({ command: 'echo two >old; echo new >new' })
  assert.deepEqual(await draft.changes(), changes)
  assert.deepEqual(await sandbox.drafts(), box.ysb('drafts'))
  assert.match(await draft.diff(), /^-one\n\+two$/m)
  assert.deepEqual(box.names(), ['old'])

  const { transaction } = await draft.commit()
  assert.equal(box.read('old'), 'two\n')
  await assert.rejects(draft.commit(), { code: 'no-draft' })
  assert.equal((await sandbox.undo(transaction)).state, 'undone')
  assert.deepEqual([box.names(), box.read('old')], [['old'], 'one\n'])
  await sandbox.redo()
  assert.deepEqual(await sandbox.log(), box.ysb('log'))
  const { operations } = await sandbox.transaction(transaction)
  assert.deepEqual(
    operations.map(({ path, before, after }) => [path, before?.size, after.size]),
    [
      ['new', undefined, 4],
      ['old', 4, 4],
    ],
  )
  await assert.rejects(sandbox.transaction('abc'), { code: 'no-transaction' })
})

boxed('a patch and a path keep bytes that are not UTF-8', async box => {
  const sandbox = await box.open()
  const { draft, changes } = await sandbox.run({
    command: String.raw`printf 'caf\351\n' >"$(printf 'n\377')"`,
  })
  const name = Buffer.from(changes[0].pathBase64, 'base64')
  assert.equal(name.toString('hex'), '6eff')
  execFileSync('git', ['apply'], { cwd: box.workspace, input: await draft.patch() })
  assert.equal((await sandbox.readFile(name)).toString('latin1'), 'café\n')
  await assert.rejects(draft.commit(), { code: 'conflict', pathsBase64: [changes[0].pathBase64] })
})

boxed('a refusal names its paths, and keeps the draft', async box => {
  const sandbox = await box.open()
  const { draft } = await sandbox.run({ command: 'touch .envrc f' })
  await assert.rejects(draft.commit(), {
    name: 'SandboxError',
    code: 'held',
    paths: ['.envrc'],
    remedy: /allowHeld/,
  })
  box.write('f', 'mine')
  await assert.rejects(draft.commit({ allowHeld: true }), { code: 'conflict', paths: ['f'] })
  fs.rmSync(box.path('f'))
  await draft.commit({ allowHeld: true })
  const other = await sandbox.run({ command: 'rm f' })
  await other.draft.discard()
  assert.deepEqual([await sandbox.drafts(), box.names()], [[], ['.envrc', 'f']])
})

boxed('setPolicy voids approvals, also of a run that is under way', async box => {
  const sandbox = await box.open()
  const before = await sandbox.run({ command: 'touch a' })
  const during = await started(sandbox, { command: 'touch b; echo; cat' })
  const changed = sandbox.setPolicy({ filesystem: { denyWrite: ['b'] } })
  await assert.rejects(before.draft.commit(), { code: 'stale-approval' })
  await changed
  during.stdin.end()
  const { draft } = await during.result
  await assert.rejects(draft.commit(), { code: 'stale-approval' })
  await assert.rejects((await sandbox.draft(draft.id)).commit(), { code: 'denied' })
  await (await sandbox.draft(before.draft.id)).commit()
  assert.deepEqual(box.names(), ['a'])
})

boxed('a call made after setPolicy waits for it, and a bad policy changes nothing', async box => {
  box.write('f', 'text')
  const sandbox = await box.open()
  const policy = { filesystem: { denyRead: ['f'] } }
  const [, read, run] = await Promise.allSettled([
    sandbox.setPolicy(policy),
    sandbox.readFile('f'),
    sandbox.run({ command: 'cat f; touch g' }),
  ])
  assert.deepEqual([read.reason.code, run.value.stdout], ['hidden', ''])
  await assert.rejects(sandbox.setPolicy({ filesystem: { denyReed: [] } }), {
    code: 'policy',
    message: /denyReed/,
  })
  await assert.rejects(sandbox.setPolicy({ filesystem: new Map() }), {
    code: 'policy',
    message: /filesystem/,
  })
  assert.deepEqual(sandbox.policy, policy)
  await run.value.draft.commit()
})

boxed('a draft outlasts its host, flushed', async box => {
  const first = await box.open()
  const { draft } = await first.run({ command: 'touch f' })
  await first.close()
  const [shelf] = fs.readdirSync(`${box.stateRoot}/drafts`)
  assert(fs.existsSync(`${box.stateRoot}/drafts/${shelf}/${draft.id}/flushed`))
  await assert.rejects(draft.commit(), { code: 'closed' })
  await (await (await box.open()).draft(draft.id)).commit()
  assert.deepEqual(box.names(), ['f'])
})

boxed('another directory at the same path gets nothing', async box => {
  for (const warm of [false, true]) {
    const sandbox = await box.open()
    if (warm) await (await sandbox.run({ command: 'touch warm' })).draft.commit()
    const { draft } = await sandbox.run({ command: 'touch f' })
    fs.renameSync(box.workspace, `${box.workspace}.${warm}`)
    fs.mkdirSync(box.workspace)
    for (const call of [
      () => draft.commit(),
      () => sandbox.undo(),
      () => sandbox.readdir(),
      () => sandbox.run({ command: 'true' }),
    ])
      await assert.rejects(call, { code: 'workspace-replaced' })
    assert.deepEqual(box.names(), [])
  }
})

boxed('a partial commit uses up its approval, and leaves the rest', async box => {
  const lines = [...Array(20).keys()]
  box.write('f', `${lines.join('\n')}\n`)
  const sandbox = await box.open()
  const { draft } = await sandbox.run({ command: 'sed -i "s/^0$/first/; s/^19$/last/" f; touch a b' })
  const [{ hunks }] = await draft.hunks({ only: ['f'] })
  assert.deepEqual(
    hunks.map(hunk => /^\+(.*)/m.exec(hunk.text)[1]),
    ['first', 'last'],
  )
  assert.equal(String(await draft.content('f', { old: true })), box.read('f'))
  assert.equal((await draft.commit({ only: ['a'], hunks: [hunks[1].id] })).remaining, 2)
  assert.deepEqual([box.names(), /^0\n[^]*last\n$/.test(box.read('f'))], [['a', 'f'], true])
  for (const call of [() => draft.commit(), () => draft.changes()])
    await assert.rejects(call, { code: 'stale-approval' })

  box.write('f', box.read('f').replace('10', 'mine'))
  const rest = await (await sandbox.draft(draft.id)).drop({ only: ['b'] })
  const merged = await rest.merge()
  assert.deepEqual(
    merged.items.map(item => [item.path, item.result]),
    [['f', 'merged']],
  )
  await merged.draft.commit()
  assert.deepEqual([box.names(), /^first\n[^]*mine[^]*last\n$/.test(box.read('f'))], [['a', 'f'], true])
})
