// Runs the tests on the package as a user gets it: packed, and installed outside the checkout.
// Usage: run.js [NAME]...   Root passes every permission check, so as root the tests run as `nobody`.
const { execFileSync, spawn } = require('node:child_process')
const { once } = require('node:events')
const fs = require('node:fs')
const os = require('node:os')
const path = require('node:path')
const { text } = require('node:stream/consumers')

const NOBODY = 65534
// The tests spend much of their time waiting.
const FILES_AT_ONCE = 3
const root = path.resolve(__dirname, '../..')

// Other people's programs that a test file drives the package with.
const CLIENTS = {
  mcp: ['@modelcontextprotocol/sdk@1.32.3', '@modelcontextprotocol/inspector-cli@1.0.5'],
  centre: ['@modelcontextprotocol/sdk@1.32.3', 'playwright-core@1.56.1'],
}

function install(app, names) {
  const npm = (cwd, ...words) =>
    execFileSync('npm', [...words, '--loglevel=error'], { cwd, encoding: 'utf8' })
  const tarball = npm(root, 'pack', '--ignore-scripts', '--pack-destination', app).trim().split('\n').at(-1)
  fs.writeFileSync(path.join(app, 'package.json'), '{}')
  npm(app, 'install', '--prefer-offline', '--no-audit', '--no-fund', `./${tarball}`)
  fs.cpSync(__dirname, path.join(app, 'tests'), { recursive: true })
  const clients = new Set((names.length ? names : Object.keys(CLIENTS)).flatMap(name => CLIENTS[name] ?? []))
  if (clients.size)
    npm(app, 'install', '--prefix=tests', '--prefer-offline', '--no-audit', '--no-fund', ...clients)
  fs.copyFileSync(path.join(root, 'README.md'), path.join(app, 'README.md'))
  execFileSync('chmod', ['-R', 'a+rX', app])
}

/** Each file has a process of its own, since some tests count the children and descriptors of theirs. */
async function passes(app, file) {
  const child = spawn(process.execPath, ['--expose-gc', '--test-reporter=tap', file], {
    cwd: app,
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: 30 * 60_000,
    ...(process.getuid() === 0 && { uid: NOBODY, gid: NOBODY }),
  })
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')])
  const counts = output.match(/^# (pass|fail|skipped) [1-9]\d*/gm) ?? []
  console.log(status === 0 ? `${file}: ${counts.map(line => line.slice(2)).join(', ')}` : output)
  return status === 0
}

async function test(app, names) {
  const all = fs.readdirSync(__dirname).filter(name => name.endsWith('.test.js'))
  const waiting = (names.length ? names.map(name => `${name}.test.js`) : all).map(name => `tests/${name}`)
  const failed = []
  const work = async () => {
    for (let file; (file = waiting.shift());) if (!(await passes(app, file))) failed.push(file)
  }
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, work))
  if (failed.length) console.log(`failed: ${failed.join(' ')}`)
  return failed.length
}

async function main(names) {
  const app = fs.mkdtempSync(path.join(os.tmpdir(), 'ysb-node-'))
  try {
    install(app, names)
    process.exitCode = (await test(app, names)) ? 1 : 0
  } finally {
    fs.rmSync(app, { recursive: true, force: true })
  }
}

void main(process.argv.slice(2))
