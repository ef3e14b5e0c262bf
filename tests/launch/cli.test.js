// A run's life cycle, from ysb.exe.
const assert = require('node:assert/strict')
const { execFileSync } = require('node:child_process')
const { existsSync } = require('node:fs')
const { join } = require('node:path')
const { boxTest, isAlive, lingering, onlyOnWindows, shippedTree, until } = require('./box')

boxTest('streams carry any bytes, and words arrive unchanged', async box => {
  const words = ['a b', '', '"q"', 'end\\', '%PATH%', '^&', '中文', '*']
  box.write(
    'echo.js',
    `const fs = require('fs')
     process.stdin.pipe(process.stdout)
     fs.writeSync(2, Buffer.from(JSON.stringify(process.argv.slice(2))).toString('hex'))
     process.exitCode = 7`,
  )
  const input = Buffer.from(Array.from({ length: 1 << 20 }, (_, i) => i * 7)).toString('latin1')
  const { code, stdout, stderr, report } = await box.run(['--', 'node', 'echo.js', ...words], { input })
  assert.equal(code, 7, stderr)
  assert.ok(stdout === input)
  assert.deepEqual(JSON.parse(Buffer.from(stderr, 'hex')), words)
  assert.equal(report.isolation.view, 'copy')
})

boxTest('a write is a draft until it is committed, and can be undone', async box => {
  box.write('a.txt', 'old')
  box.write('.env', 'secret')
  const { report, stdout } = await box.run([
    '--',
    'cmd',
    '/c',
    'echo "new"> a.txt& if not exist .env echo hidden',
  ])
  assert.match(stdout, /hidden/)
  assert.deepEqual(
    report.changes.map(change => [change.op, change.path]),
    [['update', 'a.txt']],
  )
  assert.equal(box.read('a.txt'), 'old')
  assert.equal((await box.ysb(['commit'])).code, 0)
  assert.equal(box.read('a.txt'), '"new"\r\n')
  assert.equal((await box.ysb(['undo'])).code, 0)
  assert.equal(box.read('a.txt'), 'old')
})

boxTest('the environment is an allowlist, with a home and TEMP that go with the run', async box => {
  box.write('sub/show.js', `console.log(JSON.stringify({ ...process.env, cwd: process.cwd() }))`)
  const { stdout } = await box.run(['--env', 'passed', '--', 'node', 'show.js'], {
    cwd: join(box.workspace, 'sub'),
    env: { API_TOKEN: 'secret', PASSED: 'yes', Number_Of_Processors: '3' },
  })
  const seen = JSON.parse(Buffer.from(stdout, 'latin1'))
  assert.deepEqual([seen.API_TOKEN, seen.PASSED], [undefined, 'yes'])
  assert.ok(seen.cwd.endsWith('项目 ^a\\sub') && !seen.cwd.startsWith(box.workspace), seen.cwd)
  for (const name of ['TEMP', 'USERPROFILE', 'LOCALAPPDATA'])
    await until(() => !existsSync(seen[name]), `${name}, ${seen[name]}, is gone`)
})

boxTest('a batch file is found on PATH, and its words are not commands', async box => {
  box.write('bin/tool.cmd', '@echo [%1] [%2]\r\n@exit /b 3\r\n')
  const env = { PATH: join(box.workspace, 'bin') }
  const { code, stdout, report } = await box.run(['--', 'tool', 'one', 'x&echo y>made'], { env })
  assert.deepEqual([code, stdout.trim(), report.changes], [3, '[one] ["x&echo y>made"]', []])
})

boxTest('a command that cannot run, or ends with a wide code, says so', async box => {
  box.write('text.exe', 'no program')
  assert.equal((await box.run(['--', 'text'])).code, 127)
  assert.equal((await box.run(['--', '.\\text'])).code, 126)
  const { code, stderr } = await box.run(['--', 'cmd', '/c', 'exit 256'])
  assert.equal(code, 255)
  assert.match(stderr, /exit code was 256/)
})

boxTest('no descendant outlives the command', async box => {
  const { code, stdout } = await box.run(['--', 'node', 'linger.js', 'exit'], { input: null })
  assert.equal(code, 0)
  assert.deepEqual((await lingering(() => stdout)).filter(isAlive), [])
  assert.deepEqual(box.list('leases'), [])
})

// On a busy machine the time may be up before the descendant has started, which shows nothing.
boxTest('a timeout ends every process', async box => {
  for (let seconds = 1; ; seconds *= 3) {
    const { code, stdout, report } = await box.run(['--timeout', `${seconds}`, '--', 'node', 'linger.js'])
    assert.deepEqual([code, report.timedOut], [124, true])
    if (stdout) return assert.deepEqual((await lingering(() => stdout)).filter(isAlive), [])
  }
})

boxTest('the death of the host ends the run, and the launcher cleans up', async box => {
  const { child, outcome } = box.start(['run', '--', 'node', 'linger.js'])
  const pids = await lingering(() => outcome.stdout)
  assert.deepEqual([pids.filter(isAlive), box.list('leases').length], [pids, 1])
  child.kill()
  await until(() => !pids.some(isAlive) && !box.list('leases').length, 'all is cleaned up')
})

boxTest('a killed launcher takes its run along, and cleanup ends its lease', async box => {
  box.write('linger.js', `require('fs').writeSync(2, process.ppid + ' 0\\n');${box.read('linger.js')}`)
  const { outcome, done } = box.start(['run', '--', 'node', 'linger.js'])
  const pids = await lingering(() => outcome.stdout)
  const removed = async (...words) =>
    JSON.parse((await box.ysb(['maintain', 'cleanup', '--json', ...words])).stdout).removed.filter(
      finding => finding.what === 'lease',
    )
  assert.deepEqual(await removed(), [])
  process.kill((await lingering(() => outcome.stderr))[0])
  assert.equal((await done).code, 125)
  await until(() => !pids.some(isAlive), 'the run is dead')
  assert.deepEqual(
    (await removed('--dry-run')).map(finding => finding.name),
    box.list('leases'),
  )
  assert.equal((await removed()).length, 1)
  assert.deepEqual(box.list('leases'), [])
})

boxTest('a secret that appears ends the run', async box => {
  const running = box.start(['run', '--', 'node', 'linger.js'])
  const pids = await lingering(() => running.outcome.stdout)
  box.write('.env', 'secret')
  assert.equal((await running.done).code, 125)
  assert.deepEqual(pids.filter(isAlive), [])
})

// Wine gives a pseudo console's first process no standard streams, so there it opens the console itself.
boxTest('with --pty the command has a terminal', async box => {
  // Else Wine's console would start the desktop, which would inherit the console's output and keep it open.
  const useDesktop = ['-c', 'import ctypes; ctypes.windll.user32.GetDesktopWindow()']
  if (shippedTree) execFileSync(join(process.execPath, '../python.exe'), useDesktop, { stdio: 'ignore' })
  box.write(
    'tty.js',
    `const fs = require('fs')
     const [keys, screen] = ${Boolean(shippedTree)} ? ['CONIN$', 'CONOUT$'].map(name => fs.openSync('\\\\\\\\.\\\\' + name, 'r+')) : [0, 1]
     fs.writeSync(screen, 'ready:' + [keys, screen].map(require('tty').isatty) + '\\n')
     const typed = Buffer.alloc(80)
     fs.writeFileSync('typed-' + typed.toString('utf8', 0, fs.readSync(keys, typed)).trim(), '')`,
  )
  const { child, outcome, done } = box.start(['run', '--pty', '--commit', '--', 'node', 'tty.js'], {
    input: null,
  })
  await until(() => outcome.stdout.includes('ready:true,true'), 'it has written to its terminal')
  child.stdin.write('yes\r')
  assert.equal((await done).code, 0)
  assert.equal(box.read('typed-yes'), '')
})

boxTest('a policy that asks for network is refused', async box => {
  const [policy, marker] = ['policy.json', 'ran'].map(name => join(box.root, name))
  box.write(policy, JSON.stringify({ network: { allowedDomains: ['example.invalid'] } }))
  const { code, report } = await box.run(['--policy', policy, '--', 'cmd', '/c', `echo > "${marker}"`])
  assert.deepEqual([code, report.error.code, existsSync(marker)], [125, 'policy', false])
})

boxTest('explain knows the installed toolchains', async box => {
  const { stdout } = await box.ysb(['explain', '--json', process.execPath])
  assert.match(stdout, /"rule": ?"(toolchain|system)"/)
})

for (const argv of [
  ['powershell', '-NoProfile', '-Command', 'Set-Content made "a b"'],
  ['npm', 'test'],
  ['python', '-c', 'import tempfile; open(tempfile.mkdtemp() + "/a", "w"); open("made", "w")'],
  ['git', 'config', '--file', 'made', 'a.b', 'c'],
])
  boxTest(`${argv[0]} works in the container`, onlyOnWindows, async box => {
    box.write(
      'package.json',
      JSON.stringify({ scripts: { test: `node -e "child_process.execSync('echo>made')"` } }),
    )
    const { code, stderr, report } = await box.run(['--', ...argv])
    assert.equal(code, 0, stderr)
    assert.deepEqual(
      report.changes.map(change => change.path),
      ['made'],
    )
  })
