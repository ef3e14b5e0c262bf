// What the shipped programs do under Wine, and what the self-test makes of a launcher that confines nothing.
const assert = require('node:assert/strict')
const { existsSync } = require('node:fs')
const { join } = require('node:path')
const { boxTest, libexec, onlyUnderWine, shippedTree, start } = require('./box')

boxTest('the shipped launcher refuses to run', onlyUnderWine, async box => {
  const marker = join(box.root, 'ran')
  const { code, report } = await box.run(['--', 'cmd', '/c', `echo > "${marker}"`], { from: shippedTree })
  assert.deepEqual([code, report.error.code, existsSync(marker)], [125, 'isolation', false])
  assert.match(report.error.message, /Wine/)
  const test = JSON.parse((await box.ysb(['maintain', 'self-test', '--json'], { from: shippedTree })).stdout)
  assert.deepEqual([test.failedStep, test.cause], ['sandbox', 'no-appcontainer'])
})

boxTest('status says that isolation is unproven, and the manifest has the adapters', async box => {
  const status = JSON.parse((await box.ysb(['maintain', 'status', '--json'])).stdout)
  assert.match(status.caveat, /not been run on real Windows.*self-test/)
  assert.match((await box.ysb(['maintain', 'status'])).stdout, /not been run on real Windows/)
  for (const name of ['adapter.dll', 'adapter.cjs', 'sitecustomize.py'])
    assert.ok(status.components.find(component => component.name === name)?.ok, name)
})

boxTest('the self-test notices that nothing is confined', onlyUnderWine, async box => {
  const test = JSON.parse((await box.ysb(['maintain', 'self-test', '--json'])).stdout)
  assert.equal(test.failedStep, 'outside-write', JSON.stringify(test.error))
})

boxTest(
  'each Windows step of the self-test that Wine can perform tells the truth',
  onlyUnderWine,
  async () => {
    const expected = {
      token: 'a run is not a low-integrity AppContainer',
      'real-workspace': 'a run read the workspace by its real path',
      packages: 'a run changed an installed package',
      'process-limit': 'a run had more processes than its limit',
      'memory-limit': 'a run had more memory than its limit',
      temp: 'passed',
      'mapped-write': 'passed',
      breakaway: 'passed',
      terminal: 'passed',
    }
    const { stdout } = await start(join(libexec, 'steps.exe'), Object.keys(expected)).done
    for (const [step, words] of Object.entries(expected))
      assert.ok(stdout.includes(`${step}: ${words}`), stdout)
  },
)
