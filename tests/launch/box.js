// A workspace and a state root for each test, and ysb.exe to use on them.
const { spawn } = require('node:child_process')
const { once } = require('node:events')
const fs = require('node:fs')
const { tmpdir } = require('node:os')
const { dirname, join, resolve } = require('node:path')
const { test } = require('node:test')
const { setTimeout: sleep } = require('node:timers/promises')

const tree = resolve(process.env.LAUNCH_TREE)
const libexec = join(tree, 'libexec/ycode-sandbox')
const shippedTree = process.env.SHIPPED_TREE && resolve(process.env.SHIPPED_TREE)
const onlyUnderWine = { skip: !shippedTree && 'this is Windows itself' }
const onlyOnWindows = { skip: Boolean(shippedTree) && 'Wine cannot show this' }

// Prints its own id and that of a descendant that has detached itself. Both then wait.
const LINGER = `
  const wait = 'setTimeout(() => {}, 120000)'
  const child = require('child_process').spawn(process.execPath, ['-e', wait], { detached: true, stdio: 'inherit' })
  require('fs').writeSync(1, process.pid + ' ' + child.pid + '\\n')
  if (process.argv[2] === 'exit') process.exit(0)
  eval(wait)`

async function until(condition, what) {
  for (const deadline = Date.now() + 90_000; !(await condition()); await sleep(20))
    if (Date.now() > deadline) throw new Error(`gave up waiting until ${what}`)
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

/** Waits for LINGER's line in `read()`, and gives the two ids. */
async function lingering(read) {
  await until(() => /\d+ \d+\n/.test(read()), 'the command has started')
  return /(\d+) (\d+)\n/.exec(read()).slice(1).map(Number)
}

function start(program, words, { input = '', ...options } = {}) {
  const child = spawn(program, words, options)
  const outcome = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('latin1').on('data', text => (outcome[name] += text))
  child.stdin.on('error', () => {})
  if (input !== null) child.stdin.end(input, 'latin1')
  const done = once(child, 'close').then(([code]) => ({ ...outcome, code }))
  return { child, outcome, done }
}

class Box {
  root = fs.realpathSync.native(fs.mkdtempSync(join(tmpdir(), 'ysb-launch-')))
  workspace = join(this.root, '项目 ^a')
  stateRoot = join(this.root, 'state')
  report = join(this.root, 'report.json')

  constructor() {
    this.write('linger.js', LINGER)
  }

  write(path, text) {
    fs.mkdirSync(dirname(resolve(this.workspace, path)), { recursive: true })
    fs.writeFileSync(resolve(this.workspace, path), text)
  }

  read(path) {
    return fs.readFileSync(resolve(this.workspace, path), 'utf8')
  }

  list(path) {
    return fs.existsSync(join(this.stateRoot, path)) ? fs.readdirSync(join(this.stateRoot, path)) : []
  }

  start([subcommand, ...words], { from = tree, ...options } = {}) {
    const places = ['--state-root', this.stateRoot, '--workspace', this.workspace]
    const env = { ...process.env, PATH: `${dirname(process.execPath)};${process.env.PATH}`, ...options.env }
    const all =
      subcommand === 'maintain' ? [subcommand, ...words, ...places] : [subcommand, ...places, ...words]
    return start(join(from, 'bin/ysb.exe'), all, { cwd: this.workspace, ...options, env })
  }

  ysb(words, options) {
    return this.start(words, options).done
  }

  async run(words, options) {
    const outcome = await this.ysb(['run', '--report', this.report, ...words], options)
    return { ...outcome, report: JSON.parse(this.read(this.report)) }
  }
}

function boxTest(name, ...rest) {
  const body = rest.pop()
  test(name, { timeout: Number(process.env.LAUNCH_PATIENCE_MS ?? 240_000), ...rest[0] }, async context => {
    const box = new Box()
    await body(box, context)
    context.after(() => fs.promises.rm(box.root, { recursive: true, force: true, maxRetries: 20 }))
  })
}

module.exports = {
  boxTest,
  isAlive,
  libexec,
  lingering,
  onlyOnWindows,
  onlyUnderWine,
  shippedTree,
  start,
  tree,
  until,
}
