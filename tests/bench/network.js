// Times curl through both proxies and through none, without the start of either sandbox. See network.py.
const assert = require('node:assert/strict')
const { promisify } = require('node:util')
const exec = promisify(require('node:child_process').exec)
const { Sandbox } = require('ycode-sandbox')

const { rounds, jobs, ...places } = JSON.parse(process.argv[2])
const network = { allowedDomains: ['127.0.0.1'], deniedDomains: [] }
const median = times => times.sort((a, b) => a - b)[times.length >> 1]

async function main() {
  const { SandboxManager } = await import('./peers/node_modules/@anthropic-ai/sandbox-runtime/dist/index.js')
  await SandboxManager.initialize({ network, filesystem: { denyRead: [], allowWrite: [], denyWrite: [] } })
  const sandbox = await Sandbox.open({ ...places, policy: { network } })
  const options = { cwd: places.workspace }
  const ways = {
    ours: command => sandbox.run({ command }),
    theirs: async command => exec(await SandboxManager.wrapWithSandbox(command), options),
    direct: command => exec(command, options),
  }
  const results = {}
  for (const [label, [words, size]] of Object.entries(jobs)) {
    const curl = `curl -sf --noproxy '' -o /dev/null -w '%{size_download} %{time_total}\\n' ${words}`
    const samples = { ours: [], theirs: [], direct: [] }
    for (let round = 0; round < rounds; round++) {
      for (const [name, perform] of Object.entries(ways)) {
        // sandbox-runtime's relay starts beside the command.
        const { stdout } = await perform(`sleep 0.2; ${curl}`)
        const lines = stdout.trim().split('\n')
        const sum = column => lines.reduce((total, line) => total + Number(line.split(' ')[column]), 0)
        assert.equal(sum(0), size, name)
        samples[name].push(sum(1))
      }
    }
    results[label] = Object.fromEntries(Object.entries(samples).map(([name, times]) => [name, median(times)]))
  }
  await Promise.all([sandbox.close(), SandboxManager.reset()])
  console.log(JSON.stringify(results))
}

main()
