// A call does what its arguments said when it was made, and ends whatever its streams and listeners do.
const assert = require('node:assert/strict')
const { Readable } = require('node:stream')
const { Sandbox } = require('ycode-sandbox')
const { boxed } = require('./box')

boxed('options that are changed for the next call do not change this one', async box => {
  const places = { workspace: box.workspace, stateRoot: box.stateRoot }
  const opening = Sandbox.open(places)
  places.workspace = box.home
  const sandbox = await opening
  box.opened.push(sandbox)
  const run = { argv: ['sh', '-c', 'echo $0 $WORD', ''], env: {} }
  const runs = ['a', 'b'].map(word => {
    run.argv[3] = run.env.WORD = word
    return sandbox.run(run)
  })
  assert.deepEqual(
    (await Promise.all(runs)).map(each => each.stdout),
    ['a a\n', 'b b\n'],
  )

  const [data, edit, options] = [Buffer.from('a b'), {}, {}]
  const writes = [sandbox.writeFile('f', data, options)]
  for (const word of ['a', 'b'])
    writes.push(
      sandbox.editFile('f', Object.assign(edit, { oldText: word, newText: word.toUpperCase() }), options),
    )
  data.fill('x')
  options.draft = 'later'
  await Promise.all(writes)
  const path = Buffer.from('f')
  const read = sandbox.readFile(path)
  path.fill('g')
  assert.equal(String(await read), 'A B')
})

boxed('a listener that never settles does not hold a run past its time', async box => {
  const sandbox = await box.open()
  const onStdout = () => new Promise(() => {})
  assert.equal((await sandbox.run({ argv: ['yes'], timeoutMs: 300, onStdout })).timedOut, true)
})

boxed('a stdin that gives an object fails its run, and not the host', async box => {
  const sandbox = await box.open()
  const stdin = Readable.from(['text', { not: 'text' }])
  await assert.rejects(sandbox.run({ command: 'cat; touch finished', stdin }), { code: 'usage' })
  assert.deepEqual(await sandbox.drafts(), [])
})
