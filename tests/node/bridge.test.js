const assert = require('node:assert/strict')
const { randomUUID } = require('node:crypto')
const { boxed, started, until } = require('./box')

/** Reads the file that each line of stdin names, and prints its content or error code, and the request's id. */
const READER = `
  const bridge = require(process.env.YCODE_SANDBOX_BRIDGE).connectSync()
  console.log('ready')
  require('readline').createInterface(process.stdin).on('line', path => {
    let answer
    try { answer = String(bridge.readFileSync(path)) } catch (error) { answer = error.code }
    console.log(answer, bridge.lastRequestId)
  })`

async function reader(sandbox, options) {
  let output = ''
  const onStdout = chunk => (output += chunk)
  const run = await started(sandbox, {
    argv: ['node', '-e', READER],
    bridge: 'workspace-read',
    onStdout,
    ...options,
  })
  const read = async path => {
    output = ''
    run.stdin.write(`${path}\n`)
    await until(() => output.endsWith('\n'), 'the answer')
    return output.trim().split(' ')
  }
  return { ...run, read }
}

boxed('a run reads the real workspace, and the journal has each read with its owner', async box => {
  box.write('.env', 'secret')
  const sandbox = await box.open()
  const owner = { sessionId: 's', runId: 'r', toolCallId: 't' }
  const run = await reader(sandbox, { owner })
  box.write('f', 'later')
  const [[text, read], [, refused]] = [await run.read('f'), await run.read('.env')]
  run.stdin.end()
  const { runId, denials } = await run.result
  assert.deepEqual([text, denials.length], ['later', 1])
  await until(
    () => !box.roles('launcher').length && !box.roles('fsreader').length,
    "the run's own roles to end",
  )

  const restarted = await box.open()
  const operation = await restarted.brokerOperation(runId, read)
  assert.deepEqual([operation.state, operation.path, operation.owner], ['succeeded', 'f', owner])
  assert.deepEqual(operation, box.ysb('maintain', 'broker-operation', runId, read))
  assert.equal((await restarted.brokerOperation(runId, refused)).state, 'denied')
  assert.equal((await restarted.brokerOperation(randomUUID(), read)).state, 'unknown')
  assert.equal((await restarted.brokerOperations(runId)).length, 2)
  await assert.rejects(restarted.brokerOperation(runId, ''), { code: 'usage', message: /requestId/ })
  assert.equal((await sandbox.run({ command: 'echo $YCODE_SANDBOX_BRIDGE' })).stdout, '\n')
})

boxed('setPolicy stops the next read, also of a run that is only starting', async box => {
  box.write('f', 'text')
  const sandbox = await box.open()
  const running = await reader(sandbox)
  assert.equal((await running.read('f'))[0], 'text')
  const [starting] = await Promise.all([reader(sandbox), sandbox.setPolicy({})])
  const later = await reader(sandbox)
  const answers = await Promise.all([running, starting, later].map(async run => (await run.read('f'))[0]))
  assert.deepEqual(
    answers.map(answer => answer === 'text'),
    [false, false, true],
  )
})

boxed('a run whose reader dies ends, and says why', async box => {
  const sandbox = await box.open()
  const run = await reader(sandbox)
  box.kill('fsreader')
  const { exitCode, denials } = await run.result
  assert(exitCode !== 0 && denials.length === 1)
})
