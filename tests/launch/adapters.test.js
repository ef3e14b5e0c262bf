// The adapters in a real Node and Python. denials.dll stands in for the container's refusals.
const assert = require('node:assert/strict')
const { dirname, join } = require('node:path')
const { boxTest, libexec, onlyUnderWine, start } = require('./box')

const adapters = join(libexec, 'adapters')
const denials = JSON.stringify(join(libexec, 'denials.dll'))

const IN_NODE = {
  'a piped child': `assert.equal(child_process.execSync('echo a').toString().trim(), 'a')`,
  'a forked child': `child_process.fork('child.js').on('message', got => assert.equal(got, 'hello'))`,
  'a named pipe': `const name = '\\\\\\\\.\\\\pipe\\\\ysb-' + process.pid
    const server = net.createServer(peer => (peer.end(), server.close())).listen(name, () => net.connect(name).resume())`,
  NUL: `child_process.execSync('echo a', { stdio: 'ignore' })`,
  'a module': `assert.equal(require('./module.js'), 1)`,
  'a final path': `assert.equal(fs.realpathSync.native('MODULE.js'), path.resolve('module.js'))`,
}

const IN_PYTHON = {
  mkdtemp: `import tempfile; tempfile.mkdtemp(dir=".")`,
  NUL: `import os; open(os.devnull, "w").write("a"); assert open(os.devnull).read() == ""`,
  'a pipe': `import multiprocessing; a, b = multiprocessing.Pipe(); a.send(1); assert b.recv() == 1`,
}

function attempt(box, program, words) {
  const env = { ...process.env, YCODE_SANDBOX_PLACES: box.workspace, ADAPTER: join(adapters, 'adapter.dll') }
  return start(program, words, { cwd: box.workspace, env }).done
}

async function assertCured(attemptWith) {
  const [without, adapted] = await Promise.all([attemptWith(false), attemptWith(true)])
  assert.equal(adapted.code, 0, adapted.stderr)
  assert.ok(
    without.code === 77 || /EPERM|EACCES|EADDRINUSE|PermissionError/.test(without.stderr),
    without.stderr,
  )
}

for (const [name, script] of Object.entries(IN_NODE))
  boxTest(`Node needs the adapter for ${name}`, onlyUnderWine, box => {
    box.write('module.js', 'module.exports = 1')
    box.write('child.js', `process.send('hello', () => process.disconnect())`)
    // The launcher puts the adapter on a drive whose root can be read, and so it needs no help itself.
    const load = `new Function('__dirname', fs.readFileSync(${JSON.stringify(join(adapters, 'adapter.cjs'))}))(${JSON.stringify(adapters)})`
    const whole = adapted => `process.dlopen({ exports: {} }, ${denials}); ${adapted ? load : ''}; ${script}`
    return assertCured(adapted => attempt(box, process.execPath, ['-e', whole(adapted)]))
  })

for (const [name, script] of Object.entries(IN_PYTHON))
  boxTest(`Python needs the adapter for ${name}`, onlyUnderWine, box => {
    const load = `sys.path.insert(0, ${JSON.stringify(adapters)}); import sitecustomize`
    const whole = adapted =>
      `import ctypes, sys; ctypes.CDLL(${denials}).deny()\n${adapted ? load : ''}\n${script}`
    const python = join(dirname(process.execPath), 'python.exe')
    return assertCured(adapted => attempt(box, python, ['-B', '-c', whole(adapted)]))
  })

boxTest("a run loads them, before the project's own, unless it is told not to", async box => {
  box.write('own/sitecustomize.py', 'print("own")')
  const python = `import ctypes; print(bool(ctypes.windll.kernel32.GetModuleHandleW("adapter.dll")))`
  const node = `process.report.getReport().sharedObjects.some(path => path.endsWith('adapter.dll'))`
  const inPython = await box.run(['--env', 'PYTHONPATH=own', '--', 'python', '-B', '-c', python])
  assert.equal(inPython.stdout, 'own\r\nTrue\r\n', inPython.stderr)
  assert.equal((await box.run(['--', 'node', '-p', node])).stdout, 'true\n')
  assert.equal(
    (await box.run(['--env', 'YCODE_SANDBOX_NO_ADAPTERS=1', '--', 'node', '-p', node])).stdout,
    'false\n',
  )
})
