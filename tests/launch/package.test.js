// A run's life cycle, from the Node package, whose launcher serves one run after another.
const assert = require('node:assert/strict')
const { resolve } = require('node:path')
const { boxTest, isAlive, lingering, start, tree, until } = require('./box')

const PACKAGE = resolve(__dirname, '../..')
const placesOf = ({ workspace, stateRoot }) => ({ workspace, stateRoot, installation: tree })

function sandboxTest(name, body) {
  boxTest(`package: ${name}`, async box => {
    const sandbox = await require(PACKAGE).Sandbox.open(placesOf(box))
    await body(sandbox, box).finally(() => sandbox.close())
  })
}

sandboxTest('runs follow each other, with input, output and a commit', async (sandbox, box) => {
  const first = await sandbox.run({ command: 'echo "a b"& echo oops 1>&2& exit 3' })
  assert.deepEqual([first.stdout.trim(), first.stderr.trim(), first.exitCode], ['"a b"', 'oops', 3])
  const copy = `process.stdin.pipe(require('fs').createWriteStream('copy.txt'))`
  const second = await sandbox.run({ argv: [process.execPath, '-e', copy], stdin: 'fed' })
  await second.draft.commit()
  assert.equal(box.read('copy.txt'), 'fed')
  const both = await Promise.all([1, 2].map(() => sandbox.run({ command: 'type copy.txt' })))
  assert.deepEqual(
    both.map(run => run.stdout),
    ['fed', 'fed'],
  )
})

sandboxTest('a cancel or a timeout ends every process, and the next run works', async sandbox => {
  const argv = [process.execPath, 'linger.js']
  const stop = new AbortController()
  let output = ''
  const running = sandbox.run({ argv, signal: stop.signal, onStdout: piece => (output += piece) })
  const pids = await lingering(() => output)
  assert.deepEqual(pids.filter(isAlive), pids)
  stop.abort()
  const cancelled = await running
  assert.deepEqual([cancelled.cancelled, cancelled.exitCode > 0, pids.filter(isAlive)], [true, true, []])
  assert.equal((await sandbox.run({ argv, timeoutMs: 300 })).timedOut, true)
  assert.equal((await sandbox.run({ command: 'exit 0' })).exitCode, 0)
})

boxTest('package: the death of the host ends the run, and the launcher cleans up', async box => {
  const host = `require(${JSON.stringify(PACKAGE)}).Sandbox.open(${JSON.stringify(placesOf(box))}).then(sandbox =>
    sandbox.run({ argv: [process.execPath, 'linger.js'], onStdout: piece => process.stdout.write(piece) }))`
  const { child, outcome } = start(process.execPath, ['-e', host])
  const pids = await lingering(() => outcome.stdout)
  assert.equal(box.list('leases').length, 1)
  child.kill()
  await until(() => !pids.some(isAlive) && !box.list('leases').length, 'all is cleaned up')
})
