// Usage: node.exe run.js [NAME]...   LAUNCH_TREE is the installed tree to try, as in tests/launch.
for (const name of process.argv.length > 2 ? process.argv.slice(2) : ['files', 'model'])
  require(`./${name}.test.js`)
