const assert = require('node:assert/strict')
const fs = require('node:fs')
const { join } = require('node:path')
const { boxTest, libexec, start } = require('../../launch/box')
const { Sandbox, sandboxTest, snapshot } = require('./box')

const LONG = `${'很长的 目录^名/'.repeat(32)}文件 ^a.txt`

sandboxTest(
  'file tools write, read, edit and undo, under any name and past 260 characters',
  async (sandbox, box) => {
    assert(LONG.length > 260)
    const written = await sandbox.writeFile(LONG, 'one\r\ntwo\r\n')
    const edited = await sandbox.editFile(LONG.replaceAll('/', '\\'), {
      oldText: 'one\ntwo',
      newText: '一\n二',
    })
    assert.equal(box.read(LONG), '一\r\n二\r\n')
    assert.equal(String(await sandbox.readFile(LONG)), '一\r\n二\r\n')
    assert.deepEqual(await sandbox.readdir(''), [{ name: '很长的 目录^名', kind: 'directory' }])
    await sandbox.undo(edited.transaction)
    assert.equal((await sandbox.stat(LONG)).size, 10)
    await sandbox.undo(written.transaction)
    assert.deepEqual(snapshot(box.workspace), {})
  },
)

sandboxTest('streams, devices, other roots and secrets in any case are refused', async (sandbox, box) => {
  box.write('a.txt', 'a')
  box.write('Sub/.ENV', 'secret')
  const before = snapshot(box.workspace)
  const refused = [
    ['a.txt:stream', /stream/],
    ['a.txt::$DATA', /stream/],
    ['nul', /device/],
    ['Sub/COM1.txt', /device/],
    ['a.txt.', /dot or a space/],
    ['Sub /b', /dot or a space/],
    ['a*', /forbids/],
    ['Sub\\..\\..\\b', /not a path in the workspace/],
    ['\\\\.\\pipe\\b', /not a path in the workspace/],
    [join(box.workspace, 'a.txt'), /drive/],
  ]
  for (const [path, message] of refused) {
    await assert.rejects(sandbox.readFile(path), { code: 'denied', message }, path)
    await assert.rejects(sandbox.writeFile(path, 'b'), { code: 'denied', message }, path)
  }
  for (const path of ['Sub/.ENV', 'sub/.env']) {
    await assert.rejects(sandbox.readFile(path), { code: 'hidden' })
    await assert.rejects(sandbox.writeFile(path, 'b'), { code: 'hidden' })
  }
  await assert.rejects(sandbox.writeFile('.GIT/Hooks/pre-commit', 'b'), { code: 'held' })
  assert.deepEqual(await sandbox.readdir('SUB'), [])
  assert.deepEqual(snapshot(box.workspace), before)

  await sandbox.writeFile('A.TXT', 'b')
  assert.deepEqual(snapshot(box.workspace), { ...before, 'a.txt': 'b' })
})

sandboxTest('a file that is open for writing is neither read nor replaced', async (sandbox, box) => {
  box.write('a', 'old')
  const { draft } = await sandbox.run({ command: 'echo new> a' })
  const writer = fs.openSync(join(box.workspace, 'a'), 'r+')
  await assert.rejects(sandbox.readFile('a'), { code: 'EBUSY' })
  await assert.rejects(draft.commit(), { code: 'conflict', paths: ['a'] })
  fs.closeSync(writer)
  await draft.commit()
  assert.equal(box.read('a'), 'new\r\n')
})

sandboxTest('maintain.exe restores a transaction from another process', async (sandbox, box) => {
  box.write('a', 'old')
  const { transaction } = await sandbox.writeFile('a', 'new')
  await sandbox.writeFile('later', 'stays')
  const maintain = (...words) =>
    start(join(libexec, 'maintain.exe'), [...words, '--state-root', box.stateRoot]).done
  const restored = await maintain('restore', transaction, '--workspace', box.workspace)
  assert.equal(restored.code, 0, restored.stderr)
  assert.deepEqual(snapshot(box.workspace), { a: 'old', later: 'stays' })
  assert.deepEqual(
    (await sandbox.log()).map(entry => entry.state),
    ['committed', 'undone'],
  )
  assert.equal((await maintain('verify')).code, 0)
  await sandbox.redo(transaction)
  assert.equal(box.read('a'), 'new')
})

sandboxTest('a named draft lasts across runs and writes, and is committed in parts', async (sandbox, box) => {
  const lines = Array.from({ length: 30 }, (_, number) => `${number}\n`)
  box.write('lines', lines.join(''))
  box.write('gone', 'old')
  await sandbox.run({ draft: 'work', command: 'echo one> first& del gone' })
  await sandbox.writeFile('lines', lines.with(1, 'top\n').with(28, 'end\n').join(''), { draft: 'work' })
  const run = await sandbox.run({ draft: 'work', command: 'type first> second& if exist gone exit 9' })
  assert.equal(run.exitCode, 0)
  assert.match(await run.draft.diff(), /\+top/)

  const [{ hunks }] = await run.draft.hunks({ only: ['lines'] })
  await run.draft.commit({ only: ['second'], hunks: [hunks[0].id] })
  const half = { gone: 'old', lines: lines.with(1, 'top\n').join(''), second: 'one\r\n' }
  assert.deepEqual(snapshot(box.workspace), half)
  const { transaction } = await (await sandbox.draft('work')).commit()
  assert.deepEqual(Object.keys(snapshot(box.workspace)), ['first', 'lines', 'second'])
  assert.match(box.read('lines'), /top[^]*end/)
  await sandbox.undo(transaction)
  assert.deepEqual(snapshot(box.workspace), half)
})

sandboxTest('a large commit, with read-only files in it, goes there and back', async (sandbox, box) => {
  for (let number = 0; number < 20; number++) box.write(`old/${number}`, 'old')
  const before = snapshot(box.workspace)
  const script = `
    const fs = require('fs')
    fs.renameSync('old', 'new')
    fs.writeFileSync('new/large', Buffer.alloc(2 << 20, 'x'))
    for (const name of ['new/0', 'new/large']) fs.chmodSync(name, 0o444)`
  const { draft } = await sandbox.run({ argv: [process.execPath, '-e', script] })
  const { transaction } = await draft.commit()
  const after = snapshot(box.workspace)
  assert.deepEqual([Object.keys(after).length, after['new/0'], after['new/1']], [22, '!old', 'old'])
  assert.equal(fs.statSync(join(box.workspace, 'new/large')).nlink, 1)
  await sandbox.undo(transaction)
  assert.deepEqual(snapshot(box.workspace), before)
  await sandbox.redo(transaction)
  assert.deepEqual(snapshot(box.workspace), after)
})

boxTest('the package finds its own executables for Windows', async box => {
  const sandbox = await Sandbox.open({ workspace: box.workspace, stateRoot: box.stateRoot })
  try {
    await sandbox.writeFile('a', 'new')
    assert.deepEqual([box.read('a'), (await sandbox.status()).installed], ['new', true])
  } finally {
    await sandbox.close()
  }
})

sandboxTest(
  'a run cannot add a name that other programs could not open, or remove one',
  async (sandbox, box) => {
    box.write('keep/aux.c', 'old')
    const script = `
    const fs = require('fs')
    fs.rmSync('keep', { recursive: true })
    for (const name of ['ends.', 'fine']) fs.writeFileSync(name, 'new')`
    const { draft, stderr } = await sandbox.run({ argv: [process.execPath, '-e', script] })
    assert.equal(stderr, '')
    await draft.commit()
    assert.deepEqual(snapshot(box.workspace), { fine: 'new', keep: '/', 'keep/aux.c': 'old' })
  },
)
