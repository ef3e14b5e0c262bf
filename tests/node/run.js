// Runs the tests on the package as a user gets it: packed, and installed outside the checkout.
// Usage: run.js [NAME]...   Root passes every permission check, so as root the tests run as `nobody`.
const { execFileSync, spawnSync } = require('node:child_process')
const fs = require('node:fs')
const os = require('node:os')
const path = require('node:path')

const NOBODY = 65534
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

function test(app, names) {
  const all = fs.readdirSync(__dirname).filter(name => name.endsWith('.test.js'))
  const files = (names.length ? names.map(name => `${name}.test.js`) : all).map(name => `tests/${name}`)
  const identity = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {}
  // One process for each file, since some tests count the children and descriptors of their own.
  const failed = files.filter(file => {
    const words = ['--expose-gc', '--test-reporter=tap', file]
    const { status, stdout, error } = spawnSync(process.execPath, words, {
      cwd: app,
      stdio: ['ignore', 'pipe', 'inherit'],
      encoding: 'utf8',
      timeout: 30 * 60_000,
      ...identity,
    })
    if (error) throw error
    const counts = stdout.match(/^# (pass|fail|skipped) [1-9]\d*/gm) ?? []
    console.log(status === 0 ? `${file}: ${counts.map(line => line.slice(2)).join(', ')}` : stdout)
    return status !== 0
  })
  if (failed.length) console.log(`failed: ${failed.join(' ')}`)
  return failed.length
}

const app = fs.mkdtempSync(path.join(os.tmpdir(), 'ysb-node-'))
try {
  install(app, process.argv.slice(2))
  process.exitCode = test(app, process.argv.slice(2)) ? 1 : 0
} finally {
  fs.rmSync(app, { recursive: true, force: true })
}
