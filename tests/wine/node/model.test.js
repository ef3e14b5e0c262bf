// Random commands, commits, undos and redos, checked against a plain directory. MODEL_SEEDS=N tries more.
const assert = require('node:assert/strict')
const fs = require('node:fs')
const { dirname, join } = require('node:path')
const { start } = require('../../launch/box')
const { sandboxTest, snapshot } = require('./box')

const STEPS = 14
// Few names, so that operations collide. One that fails does so on both sides.
const NAMES = ['a', 'A', 'b', '文 c']
const OPERATIONS = [
  ...Array(3).fill('echo x{n}x>{p}'),
  'mkdir {p}',
  'mkdir {p} & echo x{n}x>{p}\\b',
  'echo x{n}x>>{p}',
  'del /f /q {p}',
  'rmdir /s /q {p}',
  'rmdir /s /q {p} & echo x{n}x>{p}',
  'del /f /q {p} & mkdir {p}',
  'move /y {p} {q}',
]

function chanceOf(seed) {
  return limit => {
    seed = (Math.imul(seed, 1103515245) + 12345) >>> 0
    return (seed >>> 16) % limit
  }
}

function randomCommand(chance, length) {
  const path = () =>
    `"${Array.from({ length: 1 + (chance(4) >> 1) }, () => NAMES[chance(NAMES.length)]).join('\\')}"`
  const line = () =>
    OPERATIONS[chance(OPERATIONS.length)]
      .replaceAll('{p}', path())
      .replaceAll('{q}', path())
      .replace('{n}', chance(1000))
  return Array.from({ length }, () => line()).join(' & ')
}

function movesBetween(before, after) {
  const paths = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort()
  return paths.filter(path => before[path] !== after[path]).map(path => [path, before[path], after[path]])
}

/** The tree after the moves; `conflict`; or `unsure` where someone else has touched a directory of theirs. */
function predict(tree, moves) {
  const result = { ...tree }
  const isFile = entry => entry !== undefined && entry !== '/'
  const unlike = moves.filter(([path, from]) => tree[path] !== from)
  if (unlike.some(([path, from]) => isFile(tree[path]) || isFile(from))) return 'conflict'
  for (const [path, , to] of moves) to === undefined ? delete result[path] : (result[path] = to)
  const paths = Object.keys(result)
  const orphan = paths.some(path => path.includes('/') && result[dirname(path)] !== '/')
  const twins = new Set(paths.map(path => path.toLowerCase())).size < paths.length
  return unlike.length || orphan || twins ? 'unsure' : result
}

const filesOf = tree => Object.fromEntries(Object.entries(tree).filter(([, entry]) => entry !== '/'))

async function runAndCommit(sandbox, box, command) {
  const plain = fs.mkdtempSync(join(box.root, 'plain'))
  const before = snapshot(box.workspace)
  for (const [path, entry] of Object.entries(before))
    entry === '/' ? fs.mkdirSync(join(plain, path)) : fs.writeFileSync(join(plain, path), entry)
  const outside = start('cmd.exe', ['/d', '/s', '/c', `"${command}"`], {
    cwd: plain,
    windowsVerbatimArguments: true,
  })
  const [run] = await Promise.all([sandbox.run({ command }), outside.done])
  const moves = movesBetween(before, snapshot(plain))
  assert.deepEqual(
    run.changes.map(change => change.path).sort(),
    moves.map(([path]) => path),
    command,
  )
  assert.deepEqual(snapshot(box.workspace), before)
  if (!moves.length) return []
  const { transaction } = await run.draft.commit()
  assert.deepEqual(snapshot(box.workspace), snapshot(plain), command)
  return [{ id: transaction, state: 'committed', moves }]
}

async function reverse(sandbox, box, transaction) {
  const undoing = transaction.state === 'committed'
  const moves = transaction.moves.map(([path, from, to]) => (undoing ? [path, to, from] : [path, from, to]))
  const before = snapshot(box.workspace)
  const expected = predict(before, moves)
  const failure = await sandbox[undoing ? 'undo' : 'redo'](transaction.id).then(
    () => null,
    error => error,
  )
  const after = snapshot(box.workspace)
  if (failure) {
    assert.deepEqual([failure.code, after], ['conflict', before], failure.message)
    assert.equal(typeof expected, 'string', `refused ${JSON.stringify({ moves, before })}`)
    return
  }
  assert.notEqual(expected, 'conflict', `accepted ${JSON.stringify({ moves, before })}`)
  const moved = { ...before, ...Object.fromEntries(moves.map(([path, , to]) => [path, to ?? '/'])) }
  assert.deepEqual(
    expected === 'unsure' ? filesOf(after) : after,
    expected === 'unsure' ? filesOf(moved) : expected,
  )
  transaction.state = undoing ? 'undone' : 'committed'
}

for (let seed = 1; seed <= (process.env.MODEL_SEEDS ?? 2); seed++) {
  sandboxTest(`transactions agree with a plain directory, seed ${seed}`, async (sandbox, box) => {
    const chance = chanceOf(seed * 7919)
    const history = await runAndCommit(sandbox, box, randomCommand(chance, 12))
    for (let step = 0; step < STEPS; step++) {
      const recent = history.slice(-4)
      if (recent.length && chance(2)) await reverse(sandbox, box, recent[chance(recent.length)])
      else history.push(...(await runAndCommit(sandbox, box, randomCommand(chance, 1 + chance(6)))))
    }
    assert(history.length > 1)
    const states = entries => entries.map(({ id, state }) => [id, state])
    assert.deepEqual(states(await sandbox.log()).reverse(), states(history))
  })
}
