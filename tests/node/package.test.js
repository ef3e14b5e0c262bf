// What the tarball gives an application.
const assert = require('node:assert/strict')
const { execFileSync } = require('node:child_process')
const fs = require('node:fs')
const path = require('node:path')
const { test } = require('node:test')
const { PACKAGE, YSB, boxed } = require('./box')

const APP = path.join(PACKAGE, '../..')

test('import and require give the same classes', async () => {
  for (const name of ['ycode-sandbox', 'ycode-sandbox/electron']) {
    const [imported, required] = [await import(name), require(name)]
    assert(Object.keys(required).length > 1)
    for (const key of Object.keys(required)) assert.equal(imported[key], required[key], key)
  }
})

boxed('ysb is the static executable itself, of the same version', async box => {
  assert.equal(fs.readFileSync(YSB).toString('latin1', 0, 4), '\x7fELF')
  const { version } = require('ycode-sandbox/package.json')
  assert.deepEqual(
    [box.ysb('maintain', 'status').installed, (await (await box.open()).status()).version],
    [true, version],
  )
  execFileSync(YSB, ['run', '--commit', '--', 'touch', 'f'], { cwd: box.workspace, stdio: 'pipe' })
  assert.deepEqual(box.names(), ['f'])
})

boxed('the self-test passes', async box => {
  const { ok, steps } = await (await box.open()).selfTest()
  assert(ok && steps.length > 5)
})

boxed("the README's example works", async box => {
  const [, example] = /```js\n([^]*?)```/.exec(fs.readFileSync(path.join(APP, 'README.md'), 'utf8'))
  box.write(`${box.root}/example.mjs`, example)
  fs.symlinkSync(path.join(APP, 'node_modules'), `${box.root}/node_modules`)
  const output = execFileSync(process.execPath, [`${box.root}/example.mjs`], {
    cwd: box.workspace,
    encoding: 'utf8',
  })
  assert.match(output, /^\+hello$/m)
  assert.deepEqual(box.names(), [])
})
