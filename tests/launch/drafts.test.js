// Named drafts, where names ignore case and the view is a copy.
const assert = require('node:assert/strict')
const fs = require('node:fs')
const { join } = require('node:path')
const { boxTest, until } = require('./box')

async function run(box, script) {
  const outcome = await box.run(['--draft', 'work', '--', 'cmd', '/c', script])
  assert.equal(outcome.code, 0, outcome.stderr)
  return outcome.stdout.replaceAll('\r', '')
}

async function json(box, ...words) {
  const { code, stdout } = await box.ysb([...words, '--json'])
  assert.equal(code, 0, stdout)
  return JSON.parse(stdout)
}

const paths = async box => (await json(box, 'changes')).changes.map(change => change.path)

boxTest('a named draft is rewound, merged and committed in parts', async box => {
  const lines = Array.from({ length: 30 }, (_, index) => `${index}\r\n`).join('')
  box.write('text', lines)
  box.write('edited', lines.replace('2\r', 'two\r').replace('27', 'late'))
  box.write('gone/f', 'old')
  await run(box, 'copy /y edited text& rmdir /s /q gone& mkdir d& echo 1>d\\x& echo one>d\\y')
  await run(box, 'del d\\y& mkdir gone')
  await json(box, 'rewind', '1')
  assert.equal(await run(box, 'type d\\y& if exist gone echo back'), 'one\n')

  box.write('text', lines.replace('15', 'mine'))
  assert.equal((await box.ysb(['commit'])).code, 3)
  await json(box, 'merge')
  const [{ hunks }] = await json(box, 'hunks', '--only', 'text')
  await json(box, 'commit', '--hunk', hunks[0].id, '--only', 'd\\y')
  assert.equal(box.read('text'), lines.replace('15', 'mine').replace('2\r', 'two\r'))
  assert.deepEqual(await paths(box), ['d/x', 'gone', 'gone/f', 'text'])
  await json(box, 'discard', '--only', 'gone')
  assert.equal(await run(box, 'type gone\\f'), 'old')
  await json(box, 'commit')
  assert.deepEqual([box.read('text').includes('late'), await json(box, 'drafts')], [true, []])
})

boxTest('a change of case alone lasts in a named draft', async box => {
  await run(box, 'mkdir d& echo one>d\\f& echo two>g')
  await run(box, 'ren d t& ren t D& ren g t& ren t G')
  fs.rmSync(join(box.stateRoot, 'drafts', box.list('drafts')[0], 'work/followed'), { force: true })
  assert.equal(await run(box, 'type D\\f& type G'), 'one\ntwo\n')
  await json(box, 'rewind', '1')
  assert.equal(await run(box, 'type d\\f& type g'), 'one\ntwo\n')
  await json(box, 'rewind', '2')
  await json(box, 'commit')
  assert.deepEqual(fs.readdirSync(box.workspace).sort(), ['D', 'G', 'linger.js'])
})

boxTest('a named draft takes one run at a time', async box => {
  box.write('wait.js', `console.log('ready'); process.stdin.resume()`)
  await run(box, 'echo one>a')
  const first = box.start(['run', '--draft', 'work', '--', 'node', 'wait.js'], { input: null })
  await until(() => first.outcome.stdout.includes('ready'), 'the first run has started')
  const second = await box.run(['--draft', 'work', '--', 'cmd', '/c', 'echo two>a'])
  first.child.stdin.end()
  assert.deepEqual([second.report.error?.code, (await first.done).code], ['busy', 0])
  assert.equal(await run(box, 'type a'), 'one\n')
})

// Windows refuses to move or remove a directory in which another process has something open.
boxTest('measuring a draft does not get in the way of its command', async box => {
  box.write(
    'churn.js',
    `const fs = require('fs')
     for (let i = 0; i < 30; i++) fs.mkdirSync('many/' + i, { recursive: true })
     for (const end = Date.now() + 2000; Date.now() < end; fs.rmdirSync('above')) {
       fs.mkdirSync('above')
       fs.renameSync('many', 'above/many')
       fs.readdirSync('above/many')
       fs.renameSync('above/many', 'many')
     }`,
  )
  const { code, stderr } = await box.run(['--', 'node', 'churn.js'])
  assert.equal(code, 0, stderr)
})

// CopyFile gives what it overwrites the times of its source, that of the last change included.
boxTest('an older file that is copied over a changed one during the run is a conflict', async box => {
  box.write('older', 'mine')
  box.write('text', 'old!')
  box.write(
    'wait.js',
    `fs = require('fs'); fs.writeFileSync('text', 'run'); console.log('ready'); process.stdin.resume()`,
  )
  const { child, outcome, done } = box.start(['run', '--', 'node', 'wait.js'], { input: null })
  await until(() => outcome.stdout.includes('ready'), 'the run has written')
  fs.copyFileSync(join(box.workspace, 'older'), join(box.workspace, 'text'))
  child.stdin.end()
  assert.equal((await done).code, 0)
  assert.deepEqual([(await box.ysb(['commit'])).code, box.read('text')], [3, 'mine'])
})
