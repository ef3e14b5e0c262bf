// A launcher waits with a copy of the host's mounts and a handle on the workspace, and both can go stale.
const assert = require('node:assert/strict')
const fs = require('node:fs')
const { text } = require('node:stream/consumers')
const { boxed, sleep } = require('./box')

// One takes a sandbox that was built ahead, and the other builds its own.
const KINDS = [{}, { stdin: '' }]
const OWN_MOUNTS = ['unshare', '--map-root-user', '--mount']

for (const kind of KINDS) {
  boxed(`each run sees the present mounts, with ${JSON.stringify(kind)}`, async box => {
    for (const name of ['m/f', '../sdk/f']) box.write(name, '-')
    const steps = [
      ['mount -t tmpfs none workspace/m; printf W >workspace/m/f', 'W-'],
      ['umount -l workspace/m', '--'],
      ['mount -t tmpfs none sdk; printf S >sdk/f', '-S'],
      ['umount -l sdk', '--'],
    ]
    const host = box.host(
      `await sandbox.setPolicy({ filesystem: { allowRead: ['${box.root}/sdk'] } })
      const look = () => sandbox.run({ command: 'cat m/f ../sdk/f', ...${JSON.stringify(kind)} })
      await Promise.all([look(), look()])
      for (const [script] of ${JSON.stringify(steps)}) {
        await require('timers/promises').setTimeout(200)
        require('child_process').execSync(script, { cwd: '${box.root}' })
        console.log((await look()).stdout, (await look()).stdout)
      }`,
      OWN_MOUNTS,
    )
    assert.equal(await text(host.stdout), steps.map(([, seen]) => `${seen} ${seen}\n`).join(''))
  })

  boxed(`runs work again once the workspace is back, with ${JSON.stringify(kind)}`, async box => {
    box.write('f', 'original')
    const sandbox = await box.open()
    const look = () => sandbox.run({ command: 'cat f', ...kind })
    for (const replaced of [true, false]) {
      await Promise.all([look(), look()])
      fs.renameSync(box.workspace, `${box.root}/aside`)
      if (replaced) box.write('f', 'another')
      for (let i = 0; i < 2; i++) await assert.rejects(look(), { code: 'workspace-replaced' })
      await sleep(200)
      fs.rmSync(box.workspace, { recursive: true, force: true })
      fs.renameSync(`${box.root}/aside`, box.workspace)
      for (let i = 0; i < 2; i++) assert.equal((await look()).stdout, 'original')
    }
  })
}

boxed('a mount inside a system directory reaches a sandbox that was built ahead', async box => {
  const host = box.host(
    `const look = () => sandbox.run({ command: 'cat /usr/share/probe' })
    for (let i = 0; i < 3; i++) await look()
    await require('timers/promises').setTimeout(200)
    require('child_process').execSync('mount -t tmpfs none /usr/share; printf new >/usr/share/probe')
    console.log((await look()).stdout, (await look()).stdout)`,
    OWN_MOUNTS,
  )
  assert.equal(await text(host.stdout), 'new new\n')
})
