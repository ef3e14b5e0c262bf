const assert = require('node:assert/strict')
const fs = require('node:fs')
const { boxed } = require('./box')

const draft = 'work'
const names = entries => entries.map(entry => entry.name)

boxed('the file tools read and write a named draft, and never the workspace', async box => {
  box.write('kept', 'real')
  box.write('gone/f', 'real')
  box.write('d/edited', 'one\r\ntwo\r\n')
  box.write('d/.env', 'secret')
  const sandbox = await box.open()
  assert.equal(String(await sandbox.readFile('kept', { draft })), 'real')
  await sandbox.run({ command: 'rm -r gone; echo made > d/made; ln -s kept link', draft })
  const written = await sandbox.writeFile('new/deep/f', 'text', { draft })
  assert.deepEqual([written.transaction, written.draft.info.checkpoint], [null, 2])
  await sandbox.editFile('d/edited', { oldText: 'two', newText: '2' }, { draft })
  await sandbox.editFile('d/made', { oldText: 'made', newText: 'edited' }, { draft })
  await sandbox.writeFile('gone', 'now a file', { draft })

  assert.equal(String(await sandbox.readFile('d/edited', { draft })), 'one\r\n2\r\n')
  assert.equal((await sandbox.stat('new/deep/f', { draft })).size, 4)
  assert.deepEqual(names(await sandbox.readdir('.', { draft })), ['d', 'gone', 'kept', 'new'])
  assert.deepEqual(names(await sandbox.readdir('d', { draft })), ['edited', 'made'])
  const refusals = {
    'gone/f': 'ENOTDIR',
    link: 'denied',
    new: 'EISDIR',
    'new/x': 'ENOENT',
    'd/.env': 'hidden',
  }
  for (const [path, code] of Object.entries(refusals))
    await assert.rejects(sandbox.readFile(path, { draft }), { code }, path)
  await assert.rejects(sandbox.writeFile('link', 'x', { draft }), { code: 'denied' })
  await assert.rejects(sandbox.readFile('kept', { draft: '../work' }), { code: 'usage' })

  const run = await sandbox.run({ command: 'cat new/deep/f d/made gone', draft })
  assert.equal(run.stdout, 'textedited\nnow a file')
  assert.deepEqual([fs.readdirSync(box.path('.')).sort(), await sandbox.log()], [['d', 'gone', 'kept'], []])
  await run.draft.commit()
  assert.deepEqual([box.read('d/made'), box.read('gone')], ['edited\n', 'now a file'])
  assert.equal(String(await sandbox.readFile('d/made', { draft })), 'edited\n')
})

boxed('a write to a named draft that is not approved leaves no change in it', async box => {
  const sandbox = await box.open()
  await sandbox.writeFile('f', 'first', { draft })
  await assert.rejects(sandbox.writeFile('f', 'second', { draft, approve: () => false }), { code: 'refused' })
  await assert.rejects(sandbox.editFile('f', { oldText: 'absent', newText: '' }, { draft }))
  assert.equal((await sandbox.run({ command: 'cat f', draft })).stdout, 'first')
})

boxed('nothing builds on a write that awaits its approval, and only the approval keeps it', async box => {
  const sandbox = await box.open()
  const write = (text, approve) => sandbox.writeFile('f', text, { draft, approve })
  await write('first', async (_, shown) => /\+first/.test(await shown.diff()))
  const meanwhile = async () => {
    await assert.rejects(sandbox.writeFile('g', 'x', { draft }), { code: 'busy' })
    await assert.rejects(sandbox.run({ command: 'cp f g', draft }), { code: 'busy' })
    return false
  }
  await assert.rejects(write('refused', meanwhile), { code: 'refused' })
  const afterwards = step => () => step().then(() => true)
  const [newPolicy, closing] = [afterwards(() => sandbox.setPolicy({})), afterwards(() => sandbox.close())]
  await assert.rejects(write('voided', newPolicy), { code: 'stale-approval' })
  await assert.rejects(write('too late', closing), { code: 'closed' })
  assert.equal((await (await box.open()).run({ command: 'cat *', draft })).stdout, 'first')
})

boxed('what a new policy hides cannot be read from a draft', async box => {
  box.write('private/a', 'secret')
  const sandbox = await box.open()
  await sandbox.run({ command: 'echo more >> private/a', draft })
  await sandbox.setPolicy({ filesystem: { denyRead: ['private/'] } })
  await assert.rejects(sandbox.readFile('private/a', { draft }), { code: 'hidden' })
  assert.deepEqual(await sandbox.readdir('.', { draft }), [])
  assert.equal((await sandbox.run({ command: 'ls', draft })).stdout, '')
})

boxed('a sandbox that was built ahead shows the draft as it is now', async box => {
  const [sandbox, other] = [await box.open(), await box.open()]
  for (let count = 1; count <= 12; count++) {
    const run = await sandbox.run({ command: 'echo >> lines; wc -l < lines', draft })
    assert.equal(Number(run.stdout), count)
    await sandbox.run({ command: 'true', draft })
    if (count % 3) continue
    const { draft: longer } = await other.run({ command: 'echo >> lines', draft })
    assert.equal(Number((await sandbox.run({ command: 'wc -l < lines', draft })).stdout), count + 1)
    await (await other.draft(draft)).rewind(longer.info.checkpoint - 1)
  }
  await other.discard(draft)
  assert.equal((await sandbox.run({ command: 'ls', draft })).stdout, '')
})

boxed('hunks are committed by their ids', async box => {
  const lines = Array.from({ length: 30 }, (_, index) => `${index}\n`).join('')
  box.write('f', lines)
  const sandbox = await box.open()
  const run = await sandbox.run({ command: 'sed -i "s/^2$/two/; s/^27$/late/" f', draft })
  const [{ hunks }] = await run.draft.hunks()
  assert.equal(hunks.length, 2)
  await run.draft.commit({ hunks: [hunks[1].id] })
  assert.equal(box.read('f'), lines.replace('27', 'late'))
  await assert.rejects(run.draft.commit({ hunks: [hunks[0].id] }), { code: 'stale-approval' })
  await (await sandbox.draft(draft)).commit({ hunks: [hunks[0].id] })
  assert.equal(box.read('f'), lines.replace('27', 'late').replace('2\n', 'two\n'))
  assert.deepEqual(await sandbox.drafts(), [])
})
