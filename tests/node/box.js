// A workspace, a home and a state root for each test.
const assert = require('node:assert/strict')
const { execFileSync, spawn } = require('node:child_process')
const fs = require('node:fs')
const path = require('node:path')
const { test } = require('node:test')
const { setTimeout: sleep } = require('node:timers/promises')
const { Sandbox } = require('ycode-sandbox')

const PACKAGE = path.dirname(require.resolve('ycode-sandbox/package.json'))
const YSB = path.join(PACKAGE, '../.bin/ysb')

class Box {
  constructor() {
    this.root = fs.realpathSync(fs.mkdtempSync('/var/tmp/ysb-node-'))
    this.workspace = path.join(this.root, 'workspace')
    this.stateRoot = path.join(this.root, 'state')
    this.home = path.join(this.root, 'home')
    this.opened = []
    this.hosts = []
    for (const directory of [this.workspace, this.home]) fs.mkdirSync(directory)
    process.env.HOME = this.home
    delete process.env.XDG_CONFIG_HOME
    delete process.env.XDG_STATE_HOME
  }

  async open(options = {}) {
    const sandbox = await Sandbox.open({ workspace: this.workspace, stateRoot: this.stateRoot, ...options })
    this.opened.push(sandbox)
    return sandbox
  }

  path(name) {
    return path.resolve(this.workspace, name)
  }

  write(name, content) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true })
    fs.writeFileSync(this.path(name), content)
  }

  read(name) {
    return fs.readFileSync(this.path(name), 'utf8')
  }

  names() {
    return fs.readdirSync(this.workspace).sort()
  }

  /** The directories of drafts, sealed or not. */
  draftDirectories() {
    const drafts = path.join(this.stateRoot, 'drafts')
    return fs.readdirSync(drafts).flatMap(shelf => fs.readdirSync(path.join(drafts, shelf)))
  }

  ysb(...words) {
    const places = ['--workspace', this.workspace, '--state-root', this.stateRoot]
    return JSON.parse(execFileSync(YSB, [...words, ...places, '--json'], { encoding: 'utf8' }))
  }

  /** A copy of the executables that a test may damage. */
  installation() {
    const copy = path.join(this.root, 'installation')
    fs.cpSync(path.join(PACKAGE, 'native/linux'), copy, { recursive: true })
    return copy
  }

  /** Another Node process, in which `sandbox` is open. `under` is a command that starts it. */
  host(body, under = []) {
    const places = JSON.stringify({ workspace: this.workspace, stateRoot: this.stateRoot })
    const script = `require(${JSON.stringify(PACKAGE)}).Sandbox.open(${places}).then(async sandbox => { ${body} })`
    const [program, ...words] = [...under, process.execPath, '-e', script]
    const child = spawn(program, words, { stdio: ['ignore', 'pipe', 'inherit'] })
    this.hosts.push(child)
    return child
  }

  /** The living processes that were started for this state root, and their forks. */
  roles(name) {
    return processes().filter(
      ({ argv }) => argv[1] === this.stateRoot && (!name || path.basename(argv[0]) === name),
    )
  }

  kill(name) {
    const victims = this.roles(name)
    assert(victims.length, `there is no ${name}`)
    for (const { pid } of victims) {
      try {
        process.kill(pid, 'SIGKILL')
      } catch (error) {
        assert.equal(error.code, 'ESRCH')
      }
    }
  }

  async remove() {
    try {
      // Pages go before their servers, whose loss they would report as an error.
      await Promise.all(this.opened.map(sandbox => sandbox.close()))
    } finally {
      for (const host of this.hosts) host.kill('SIGKILL')
    }
    await until(() => !this.roles().length, 'every role to end')
    execFileSync('chmod', ['-R', 'u+rwX', this.root])
    fs.rmSync(this.root, { recursive: true })
  }
}

function processes() {
  return fs
    .readdirSync('/proc')
    .filter(name => /^\d+$/.test(name))
    .flatMap(pid => {
      try {
        return [{ pid: Number(pid), argv: fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0') }]
      } catch {
        return []
      }
    })
}

async function until(holds, what) {
  for (const deadline = Date.now() + 90_000; !(await holds()); await sleep(10))
    assert(Date.now() < deadline, `still waiting for ${what}`)
}

/** Starts a command, and resolves when it has written something. */
async function started(sandbox, options) {
  let run
  await new Promise((resolve, reject) => {
    run = sandbox.start({ ...options, onStdout: chunk => resolve(options.onStdout?.(chunk)) })
    run.result.then(() => reject(new Error('it ended without a word')), reject)
  })
  return run
}

function boxed(name, body, timeout = 120_000) {
  test(name, { timeout }, async context => {
    const box = new Box()
    try {
      await body(box, context)
    } finally {
      await box.remove()
    }
  })
}

module.exports = { PACKAGE, YSB, boxed, processes, sleep, started, until }
