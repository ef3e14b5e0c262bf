// The Node package on the Windows roles. These tests also run on Windows itself.
const fs = require('node:fs')
const { join, resolve } = require('node:path')
const { boxTest, tree } = require('../../launch/box')
const { Sandbox } = require(resolve(__dirname, '../../..'))

function sandboxTest(name, body) {
  boxTest(name, async (box, context) => {
    fs.rmSync(join(box.workspace, 'linger.js'))
    const { workspace, stateRoot } = box
    const sandbox = await Sandbox.open({ workspace, stateRoot, installation: tree })
    await body(sandbox, box, context).finally(() => sandbox.close())
  })
}

/** Each path below `root`, with `/` for a directory and else its content, after a `!` if it is read-only. */
function snapshot(root, prefix = '', found = {}) {
  for (const entry of fs.readdirSync(join(root, prefix), { withFileTypes: true })) {
    const path = prefix + entry.name
    const file = join(root, path)
    found[path] = entry.isDirectory()
      ? '/'
      : (fs.statSync(file).mode & 0o200 ? '' : '!') + fs.readFileSync(file, 'utf8')
    if (entry.isDirectory()) snapshot(root, `${path}/`, found)
  }
  return found
}

module.exports = { Sandbox, sandboxTest, snapshot }
