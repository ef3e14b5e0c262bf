// A run that changed nothing hands its overlay on, with every name that it looked up.
const assert = require('node:assert/strict')
const fs = require('node:fs')
const { boxed, sleep, started, until } = require('./box')

// An overlay keeps its root's inode, and with it the time at which that was made.
const VIEW = 'stat -c %i.%w .'

// Only a view that was ready before its run is handed on, so each new one gets longer to be built.
const pause = seen => sleep(10 * seen.size)

/** Looks until the look is served by an overlay that has served it before. */
async function warm(sandbox, command, options) {
  const seen = new Set()
  await until(async () => {
    await pause(seen)
    const { stdout } = await sandbox.run({
      command: `(${command}) >/dev/null; sleep 0.01; ${VIEW}`,
      ...options,
    })
    return seen.size === seen.add(stdout).size
  }, 'an overlay to be used again')
  return seen
}

async function looks(sandbox, command, options) {
  const results = []
  for (let i = 0; i < 3; i++) results.push((await sandbox.run({ command, ...options })).stdout)
  return [...new Set(results)]
}

const LOOK = 'cat d/f d/new; test -x d/f && printf x'
const EDITS = {
  'an edit in place': [box => fs.appendFileSync(box.path('d/f'), '2'), '12'],
  'a save by rename': [box => (box.write('d/t', '2'), fs.renameSync(box.path('d/t'), box.path('d/f'))), '2'],
  'a new file': [box => box.write('d/new', '2'), '12'],
  'a removal': [box => fs.rmSync(box.path('d/f')), ''],
  'a removal and a new file': [box => (fs.rmSync(box.path('d/f')), box.write('d/f', '2')), '2'],
  'a new mode': [box => fs.chmodSync(box.path('d/f'), 0o755), '1x'],
  'a replaced directory': [
    box => (fs.renameSync(box.path('d'), `${box.root}/d`), box.write('d/f', '2')),
    '2',
  ],
  'a new file among many that pass': [
    box => {
      for (let i = 0; i < 20; i++) (box.write(`t${i}`, ''), fs.rmSync(box.path(`t${i}`)))
      box.write('d/new', '2')
    },
    '12',
  ],
}

for (const [name, [edit, expected]] of Object.entries(EDITS))
  boxed(`the next run sees ${name}`, async box => {
    box.write('d/f', '1')
    box.write('.env', 'made-up')
    const sandbox = await box.open()
    await warm(sandbox, LOOK)
    edit(box)
    assert.deepEqual(await looks(sandbox, `${LOOK}; cat .env`), [expected])
  })

boxed('a file that came and went between runs does not cost the overlay', async box => {
  const sandbox = await box.open()
  const seen = await warm(sandbox, 'true')
  await until(async () => {
    await pause(seen)
    box.write('index.lock', '')
    fs.rmSync(box.path('index.lock'))
    return seen.size === seen.add((await sandbox.run({ command: `sleep 0.01; ${VIEW}` })).stdout).size
  }, 'an overlay to be used again')
})

boxed('a file that came and went during a run is gone for the next', async box => {
  const sandbox = await box.open()
  const words = [() => box.write('d/lock', 'x'), () => fs.rmSync(box.path('d/lock'))]
  box.write('d/f', '')
  await warm(sandbox, 'true')
  const command = `printf 1; until ls d | grep -q lock; do :; done; test -e d/lock; printf 2; while ls d | grep -q lock; do :; done`
  await sandbox.run({ command, onStdout: () => words.shift()() })
  assert.deepEqual(await looks(sandbox, 'test -e d/lock || printf gone'), ['gone'])
})

boxed('a file that grew through a name outside the workspace is copied whole', async box => {
  box.write('f', '1')
  fs.linkSync(box.path('f'), `${box.root}/other`)
  const sandbox = await box.open()
  await warm(sandbox, 'cat f')
  fs.appendFileSync(`${box.root}/other`, '2')
  assert.deepEqual(await looks(sandbox, 'cp f g; cat g'), ['12'])
})

for (const leave of ['echo >left', 'touch -d 2001-01-01 .', 'mkfifo left', 'echo >/tmp/left', 'echo >~/left'])
  boxed(`nothing is left of \`${leave}\``, async box => {
    const sandbox = await box.open()
    await warm(sandbox, 'true')
    await sandbox.run({ command: leave })
    const look = 'ls -d left /tmp/left ~/left; find . -maxdepth 0 -mtime +1'
    assert.deepEqual(await looks(sandbox, look), [''])
  })

boxed('a run in an inherited overlay has a draft of its own, which commits', async box => {
  const sandbox = await box.open()
  await warm(sandbox, 'true')
  const { draft } = await sandbox.run({ command: 'printf 1 >f' })
  await draft.commit()
  assert.deepEqual([box.read('f'), await looks(sandbox, 'cat f')], ['1', ['1']])
  await sandbox.close()
  assert.deepEqual(box.draftDirectories(), [])
})

boxed('the next run in a named draft sees what a file tool or another host did to it', async box => {
  const sandbox = await box.open()
  const options = { draft: 'work' }
  await sandbox.writeFile('f', '1', options)
  await warm(sandbox, 'cat f g', options)
  await sandbox.writeFile('g', '2', options)
  assert.deepEqual(await looks(sandbox, 'cat f g', options), ['12'])
  await warm(sandbox, 'cat f g', options)
  box.ysb('discard', 'work', '--only', 'f')
  assert.deepEqual(await looks(sandbox, 'cat f g', options), ['2'])
  await warm(sandbox, 'cat f g', options)
  assert.deepEqual(await looks(sandbox, 'cat f g'), [''])
})

boxed('a new policy hides what an earlier run has looked up', async box => {
  box.write('f', '1')
  const sandbox = await box.open()
  await warm(sandbox, 'cat f')
  await sandbox.setPolicy({ filesystem: { denyRead: ['f'] } })
  assert.deepEqual(await looks(sandbox, 'cat f'), [''])
})

boxed('an overlay is handed on after more runs have overlapped than lanes are kept', async box => {
  const sandbox = await box.open()
  const waiting = []
  for (let i = 0; i < 3; i++) waiting.push(await started(sandbox, { command: 'echo; cat' }))
  for (const run of waiting) run.stdin.end()
  await Promise.all(waiting.map(run => run.result))
  await warm(sandbox, 'true')
})
