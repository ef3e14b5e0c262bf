const assert = require('node:assert/strict')
const crypto = require('node:crypto')
const fs = require('node:fs')
const { boxed, until } = require('./box')

boxed('reading follows the path rules', async box => {
  box.write('d/f', 'text')
  box.write('d/.env', 'secret')
  fs.symlinkSync('d/f', box.path('link'))
  const sandbox = await box.open()
  assert.deepEqual(await sandbox.readFile('d/f'), Buffer.from('text'))
  const { kind, size, mtimeMs } = await sandbox.stat('d/f')
  assert.deepEqual(
    [kind, size, Math.round(mtimeMs - fs.statSync(box.path('d/f')).mtimeMs) || 0],
    ['file', 4, 0],
  )
  assert.deepEqual(await sandbox.readdir('d'), [{ name: 'f', kind: 'file' }])
  const refusals = {
    'd/.env': 'hidden',
    link: 'denied',
    '../home': 'denied',
    'a\0b': 'denied',
    absent: 'ENOENT',
    d: 'EISDIR',
  }
  for (const [path, code] of Object.entries(refusals))
    await assert.rejects(sandbox.readFile(path), { code }, path)
  for (const path of ['d/.env', 'link', '../out', box.path('f'), 'a\0b', 'd', ''])
    await assert.rejects(sandbox.writeFile(path, 'x'), path)
  assert.deepEqual([box.read('d/.env'), box.read('d/f')], ['secret', 'text'])
  await until(() => !box.draftDirectories().length, 'the drafts to go')
})

boxed('a write is one transaction, parents included', async box => {
  const sandbox = await box.open()
  const large = crypto.randomBytes(3_500_000)
  const owner = { sessionId: 's', runId: 'r', toolCallId: 't' }
  const { transaction, changes } = await sandbox.writeFile('a/b/f', large, { owner })
  assert.deepEqual(
    changes.map(change => change.path),
    ['a', 'a/b', 'a/b/f'],
  )
  assert(large.equals(await sandbox.readFile('a/b/f')))
  assert.deepEqual((await sandbox.log())[0].owner, owner)
  assert.equal((await sandbox.writeFile('a/b/f', large)).transaction, null)
  await sandbox.undo(transaction)
  await sandbox.writeFile('empty', '')
  assert.deepEqual([box.names(), box.read('empty')], [['empty'], ''])
})

boxed('only true approves, and a write that fails leaves no draft', async box => {
  box.write('f', 'old\n')
  const sandbox = await box.open()
  const write = approve => sandbox.writeFile('f', 'new\n', { approve })
  for (const answer of [false, undefined, 'no', { response: 1 }])
    await assert.rejects(
      write(() => answer),
      { code: 'refused' },
    )
  await assert.rejects(
    write(() => Promise.reject(new Error('mine'))),
    /mine/,
  )
  await assert.rejects(
    write(() => sandbox.setPolicy({}).then(() => true)),
    { code: 'stale-approval' },
  )
  await assert.rejects(
    write(() => sandbox.writeFile('f', 'other\n').then(() => true)),
    { code: 'conflict', paths: ['f'] },
  )
  await assert.rejects(sandbox.writeFile('.envrc', 'x', { approve: () => true }), { code: 'held' })
  assert.deepEqual([box.read('f'), await sandbox.drafts()], ['other\n', []])
  await write(
    async (changes, draft) => changes[0].op === 'update' && /^-other\n\+new$/m.test(await draft.diff()),
  )
  await sandbox.writeFile('.envrc', 'x', { allowHeld: true })
  await assert.rejects(sandbox.writeFile('g', '', { approve: () => sandbox.close().then(() => true) }), {
    code: 'closed',
  })
  assert.deepEqual([box.read('f'), box.names(), box.draftDirectories()], ['new\n', ['.envrc', 'f'], []])
})

boxed('a workspace that is replaced during the approval gets nothing', async box => {
  const sandbox = await box.open()
  const approve = () => {
    fs.renameSync(box.workspace, `${box.workspace}.old`)
    fs.mkdirSync(box.workspace)
    return true
  }
  await assert.rejects(sandbox.writeFile('f', 'x', { approve }), { code: 'workspace-replaced' })
  assert.deepEqual(box.names(), [])
})

boxed('an edit keeps line ends, marks and foreign bytes', async box => {
  const sandbox = await box.open()
  const utf8 = text => Buffer.from(text)
  const latin1 = text => Buffer.from(text, 'latin1')
  const little = text => Buffer.from(text, 'utf16le')
  const big = text => little(text).swap16()
  for (const [encode, before, oldText, newText, after, replaceAll] of [
    [utf8, 'a\r\nb\r\nc\r\n', 'a\nb', 'x\ny\nz', 'x\r\ny\r\nz\r\nc\r\n'],
    [utf8, 'a\r\nb', 'b', 'b\nc\r\nd', 'a\r\nb\r\nc\r\nd'],
    [utf8, 'a\nb\n', 'a\r\n', 'x\r\ny\r\n', 'x\ny\nb\n'],
    [utf8, 'a\r\nb\r\n', '\nb', '', 'a\r\n'],
    [utf8, 'a\r\nb\nc\r\nd\n', 'a\nb\nc\nd', 'a\nB\nc\nd', 'a\r\nB\nc\r\nd\n'],
    [utf8, '\ufeffé = 1\n', 'é', 'è€', '\ufeffè€ = 1\n'],
    [utf8, '\ufeffa\n', '\ufeffa', 'b', '\ufeffb\n'],
    [utf8, '\ufeffa\n', 'a', '\ufeffb', '\ufeffb\n'],
    [utf8, 'a b', 'a', "$& $' $$", "$& $' $$ b"],
    [utf8, 'a\r\na\na', 'a', 'b\nb', 'b\r\nb\r\nb\nb\nb\nb', true],
    [utf8, `${'x\r\n'.repeat(300_000)}a\r\nb`, 'a\nb', 'c', `${'x\r\n'.repeat(300_000)}c`],
    [latin1, 'caf\xe9 one\r', 'one', 'two', 'caf\xe9 two\r'],
    [little, '\ufeffa\r\n€\r\n', 'a\n€', 'b\n\n😀', '\ufeffb\r\n\r\n😀\r\n'],
    [big, '\ufeffa\r\n', 'a', 'é', '\ufeffé\r\n'],
  ]) {
    box.write('f', encode(before))
    await sandbox.editFile('f', { oldText, newText, replaceAll })
    assert.deepEqual(fs.readFileSync(box.path('f')), encode(after), JSON.stringify(before.slice(-40)))
  }
})

boxed('an edit needs exactly one match', async box => {
  box.write('f', 'one\naaa\none\n')
  const sandbox = await box.open()
  const edit = (oldText, path = 'f') => sandbox.editFile(path, { oldText, newText: '' })
  await assert.rejects(edit('two'), { code: 'no-match', paths: ['f'] })
  await assert.rejects(edit('one'), { code: 'several-matches', message: /lines 1 and 3/ })
  await assert.rejects(edit('aa'), { code: 'several-matches' })
  await assert.rejects(edit(''), { code: 'usage', message: /oldText/ })
  await assert.rejects(edit('one', 'absent'), { code: 'ENOENT' })
  await assert.rejects(sandbox.editFile('f', { oldText: 'one' }), { code: 'usage', message: /newText/ })
  assert.deepEqual([box.read('f'), await sandbox.log()], ['one\naaa\none\n', []])
})

boxed('writes that are made at once build on each other', async box => {
  const letters = [...'abcdefgh']
  box.write('f', letters.join(' '))
  const sandbox = await box.open()
  await Promise.all(
    letters.flatMap(letter => [
      sandbox.editFile('f', { oldText: letter, newText: letter.toUpperCase() }),
      sandbox.writeFile(`new/${letter}`, letter),
    ]),
  )
  assert.deepEqual([box.read('f'), fs.readdirSync(box.path('new'))], ['A B C D E F G H', letters])
})
