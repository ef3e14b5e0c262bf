const assert = require('node:assert/strict')
const { boxed } = require('./box')

boxed('a draft has its renames, folds and counts', async box => {
  box.write('old', 'one\ntwo\nthree\n')
  box.write('.gitignore', 'out/\n')
  const sandbox = await box.open()
  const { draft } = await sandbox.run({ command: 'mv old new; echo 4 >> new; mkdir out; touch out/a out/b' })
  const changes = await draft.changes()
  assert.deepEqual(
    changes.map(change => [change.path, change.renamedFrom || change.renamedTo || change.fold]),
    [
      ['new', 'old'],
      ['old', 'new'],
      ['out', 'out'],
      ['out/a', 'out'],
      ['out/b', 'out'],
    ],
  )
  assert.deepEqual(
    (await draft.stat()).map(file => [file.path, file.added, file.foldSummary]),
    [
      ['new', 1, ''],
      ['out', 0, '2 ignored files, 0 bytes'],
    ],
  )
  assert.doesNotMatch(await draft.diff({ except: ['out'] }), /out/)
  assert.match(await draft.diff({ only: ['old', 'new'] }), /^rename from old$/m)
})
