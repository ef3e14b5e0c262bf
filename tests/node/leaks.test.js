// `make soak-node` makes it 10,000 runs.
const assert = require('node:assert/strict')
const fs = require('node:fs')
const { boxed, sleep, until } = require('./box')

const RUNS = Number(process.env.LEAK_RUNS ?? 300)
const MIB = 1 << 20

function field(pid, name) {
  return Number(
    new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1],
  )
}

function children(box, name) {
  return box.roles(name).filter(({ pid }) => field(pid, 'PPid') === process.pid)
}

function descriptors(roles) {
  return roles.reduce((sum, { pid }) => sum + fs.readdirSync(`/proc/${pid}/fd`).length, 0)
}

async function work(box, sandbox, count) {
  for (let i = 0; i < count; i++) {
    const kind = [{ stdin: 'x' }, { pty: true }, { onStdout() {} }, { signal: new AbortController().signal }][
      i % 20
    ]
    const run = await sandbox.run({ command: i % 25 ? 'echo' : `echo ${Math.random()} >f`, ...kind })
    assert.equal(run.exitCode, 0)
    if (!run.draft) continue
    await run.draft.diff()
    await (i % 100 ? run.draft.discard() : run.draft.commit().then(() => sandbox.readFile('f')))
  }
}

/** How often any of its processes has been woken. */
function wakings(box) {
  return box
    .roles()
    .reduce(
      (sum, { pid }) =>
        sum + field(pid, 'voluntary_ctxt_switches') + field(pid, 'nonvoluntary_ctxt_switches'),
      0,
    )
}

async function isQuiet(box) {
  try {
    const before = wakings(box)
    await sleep(700)
    return wakings(box) === before
  } catch (error) {
    assert.match(error.code, /ENOENT|ESRCH/)
    return false
  }
}

async function holdings(box) {
  await until(
    async () => box.roles('journald').length <= 4 && (await isQuiet(box)),
    'the roles to use no CPU',
  )
  global.gc()
  const [roles, launchers] = [children(box), descriptors(children(box, 'launcher'))]
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return {
    counts: {
      processes: box.roles().length,
      descriptors: fs.readdirSync('/proc/self/fd').length,
      theirs: descriptors(roles) - launchers,
      mounts: fs.readFileSync('/proc/self/mountinfo', 'utf8').includes(box.root),
      drafts: box.draftDirectories().length,
    },
    launchers,
    heap: heapUsed + arrayBuffers,
    roles: roles.reduce((sum, { pid }) => sum + field(pid, 'RssAnon') * 1024, 0),
  }
}

boxed(
  `${RUNS} runs leak no process, descriptor, mount, draft or memory, and idle roles sleep`,
  async (box, context) => {
    const sandbox = await box.open()
    await work(box, sandbox, 100)
    const before = await holdings(box)
    await work(box, sandbox, RUNS)
    const after = await holdings(box)
    context.diagnostic(JSON.stringify({ before, after }))
    assert.deepEqual(after.counts, before.counts)
    // Each holds one more if its last run took long enough to hand its view on.
    assert(after.launchers - before.launchers <= children(box, 'launcher').length)
    assert(after.heap - before.heap < 2 * MIB, `the host grew by ${after.heap - before.heap} bytes`)
    assert(after.roles - before.roles < MIB, `the roles grew by ${after.roles - before.roles} bytes`)
  },
  RUNS * 100 + 120_000,
)

boxed('opening and closing leaks no descriptor or listener', async box => {
  const cycle = async () => {
    const sandbox = await box.open()
    await sandbox.run({ command: 'touch f' })
    await sandbox.close()
  }
  const held = () => [fs.readdirSync('/proc/self/fd').length, process.listenerCount('beforeExit')]
  await cycle()
  const first = held()
  // More cycles than there are descriptors, so that those which were still closing cannot cover a leak.
  for (let i = 0; i <= first[0]; i++) await cycle()
  await until(() => held().every((count, at) => count <= first[at]), `no more than ${first}`)
})
