// Usage: node.exe run.js [NAME]...
// The launcher's tests, in this one process. LAUNCH_TREE is the installed tree to try. On Windows itself
// that is the shipped one; under Wine it has the test launcher, and SHIPPED_TREE is the shipped one.
const { readdirSync } = require('node:fs')

const wanted = process.argv.slice(2)
for (const file of readdirSync(__dirname))
  if (file.endsWith('.test.js') && (!wanted.length || wanted.includes(file.split('.')[0])))
    require(`./${file}`)
