const assert = require('node:assert/strict')
const fs = require('node:fs')
const http = require('node:http')
const { Centre, centrePath } = require('ycode-sandbox/centre')
const { connect } = require('./agent')
const { boxed, started, until } = require('./box')
const { browse, serve, visit } = require('./browser')

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

const button = (page, name) => page.getByRole('button', { name, exact: true })
const row = (page, name) => page.getByRole('treeitem').filter({ hasText: name })
const seen = (page, text) => page.getByText(text).first().waitFor()

function ask(address, { headers, body } = {}) {
  return new Promise((resolve, reject) => {
    const method = body === undefined ? 'GET' : 'POST'
    const request = http.request(address, { method, headers }, async response => {
      let text = ''
      for await (const piece of response) text += piece
      resolve({ status: response.statusCode, headers: response.headers, text })
    })
    request.on('error', reject).end(body)
  })
}

boxed(
  'an agent fixes and tests a project over MCP; the page commits part of that, and undoes it',
  async box => {
    const sum = `int sum(int a, int b) { return a - b; }\n${'\n'.repeat(9)}int zero(void) { return 0; }\n`
    box.write('sum.c', sum)
    box.write('test.c', 'int sum(int, int);\nint main(void) { return sum(2, 3) != 5; }\n')
    box.write('Makefile', 'check:\n\t$(CC) -o /tmp/check sum.c test.c && /tmp/check\n')
    const [page, agent] = await Promise.all([visit(box), connect(box)])
    await seen(page, 'Nothing to review')

    await agent.fails('execute_command', { command: 'make check' })
    await agent.does('edit_file', { path: 'sum.c', oldText: 'a - b', newText: 'a + b' })
    await agent.does('edit_file', { path: 'sum.c', oldText: 'return 0', newText: 'return 1 - 1' })
    await agent.does('write_file', { path: 'docs/notes.md', content: 'Fixed.\n' })
    await agent.does('write_file', { path: 'scratch.txt', content: 'thinking\n' })
    await agent.does('execute_command', { command: 'make check' })
    assert.match(await agent.does('request_commit'), /ysb-centre/)

    await page.reload()
    await page.getByLabel('Include scratch.txt').click()
    await row(page, 'sum.c').click()
    await page.getByLabel(/^@@ -8/).click()
    await button(page, 'Commit').click()
    await seen(page, 'Committed 3 changes')
    assert.equal(box.read('sum.c'), sum.replace('a - b', 'a + b'))
    assert.deepEqual(box.names(), ['Makefile', 'docs', 'sum.c', 'test.c'])
    assert.match(await agent.does('list_changes'), /^2 changes.*\ncreate scratch.txt\nupdate sum.c$/)

    await page.getByRole('link', { name: 'History' }).click()
    await seen(page, 'exit 2')
    await seen(page, /^mcp-/)
    await page.locator('.history').getByRole('button', { name: 'Undo' }).click()
    await button(page, 'Redo').waitFor()
    assert.equal(box.read('sum.c'), sum)
    assert.deepEqual(box.names(), ['Makefile', 'sum.c', 'test.c'])
    await button(page, 'Redo').click()
    await until(() => box.names().includes('docs'), 'the redo')
  },
)

boxed(
  'review: text stays text, held paths need a word, and only what is on screen is committed',
  async box => {
    const markup = '<img src=x onerror=alert(1)>'
    box.write('old/gone', 'gone')
    box.write('moved', 'one\ntwo\nthree\n')
    const [page, sandbox] = await Promise.all([visit(box), box.open()])
    const run = command => sandbox.run({ command, draft: 'work' })
    await run(`printf '${markup}\\342\\200\\256' > '${markup}\u202e.html'; rm -r old; mv moved renamed; echo x > .envrc
    echo ${PIXEL} | base64 -d > dot.png; printf x > "$(printf 'odd\\377')"`)

    await row(page, `${markup}\\u{202e}.html`).click()
    await page.locator('.diff').getByText(`${markup}\\u{202e}`).waitFor()
    assert.equal(await page.locator('img').count(), 0)
    await row(page, 'dot.png').click()
    await until(() => page.getByAltText('After').evaluate(image => image.naturalWidth === 1), 'the image')
    await button(page, '3 deleted').click()
    await row(page, 'old/gone').waitFor()
    await page.getByRole('button', { name: /^All/ }).click()

    await until(() => button(page, 'Commit').isDisabled(), 'Commit to be disabled')
    await page.getByLabel('I have read the 1 held path').click()
    await until(() => button(page, 'Commit').isEnabled(), 'Commit to be enabled')
    await run('echo late > late')
    await seen(page, 'This draft has changed')
    await until(() => button(page, 'Commit').isDisabled(), 'Commit to be disabled')
    await button(page, 'Review it again').click()

    await row(page, 'late').waitFor()
    await page.getByRole('tree').focus()
    await page.keyboard.press('End')
    await page.getByRole('heading', { name: 'renamed' }).waitFor()
    await page.keyboard.press('Space')
    await page.getByRole('treeitem', { checked: false }).filter({ hasText: 'moved' }).waitFor()
    await page.getByLabel('Include .envrc').click()
    await button(page, 'Commit').click()
    await seen(page, 'Committed 6 changes')
    assert.deepEqual(box.names(), [`${markup}\u202e.html`, 'dot.png', 'late', 'moved', 'odd\ufffd'])

    await button(page, 'Discard').click()
    await page.getByRole('dialog').getByRole('button', { name: 'Discard' }).click()
    await seen(page, 'Nothing to review')
  },
)

boxed('a conflict is merged; status, policy, language and colours', async box => {
  box.write('a', '1\n2\n3\n4\n5\n')
  await (await box.open()).run({ command: 'sed -i s/1/agent/ a' })
  box.write('a', '1\n2\n3\n4\nperson\n')
  const page = await visit(box)
  await button(page, 'Commit').click()
  await page.getByRole('alert').getByRole('button', { name: 'Merge my edits' }).click()
  await seen(page, 'Your edits are merged')
  await button(page, 'Commit').click()
  await until(() => box.read('a') === 'agent\n2\n3\n4\nperson\n', 'the commit')
  await page.getByRole('link', { name: 'History' }).click()
  await seen(page, 'Commit refused')

  await page.getByRole('link', { name: 'Status' }).click()
  await seen(page, 'match the manifest')
  await seen(page, 'overlay')
  await button(page, 'Clean up').click()
  await seen(page, /^Removed \d/)
  await button(page, 'Run the self-test').click()
  await seen(page, 'a write stays in the draft')

  const file = `${box.home}/.config/ycode-sandbox/policy.json`
  await page.getByRole('link', { name: 'Policy' }).click()
  await page.getByRole('textbox').fill('{"limts": {}}')
  await page.getByRole('status').getByText('limts').waitFor()
  await until(() => button(page, 'Save').isDisabled(), 'Save to be disabled')
  await page.getByRole('textbox').fill('{"preset": "strict"}')
  await button(page, 'Save').click()
  await seen(page, 'The new policy is in force')
  assert.equal(box.read(file), '{"preset": "strict"}')
  await page.getByRole('textbox').fill('{}')
  box.write(file, '\ufeff{"runtimes": []}\r\n')
  await button(page, 'Save').click()
  await seen(page, 'changed elsewhere')
  assert.match(box.read(file), /runtimes/)

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor)
  const light = await background()
  await button(page, 'Switch between light and dark').click()
  await button(page, '中文').click()
  await page.reload()
  await page.getByRole('link', { name: '审阅' }).waitFor()
  assert.notEqual(await background(), light)
})

boxed(
  'ticks outlast a merge, the word on held paths is for those paths, and a rename shows its edit',
  async box => {
    const lines = Array.from({ length: 30 }, (_, line) => `line ${line}\n`).join('')
    box.write('before', lines)
    box.write('still', 'as it was\n')
    box.write('a', '1\n2\n3\n4\n5\n')
    const sandbox = await box.open({ policy: { filesystem: { denyWrite: ['lock'] } } })
    await sandbox.run({
      command: `sed -i s/1/agent/ a; sed s/20/twenty/ before > renamed; rm before; mv still moved
      touch scratch .envrc .mcp.json; echo x > lock`,
    })
    box.write('a', '1\n2\n3\n4\nperson\n')
    const page = await visit(box)
    await page.setViewportSize({ width: 480, height: 1000 })
    await row(page, 'moved').click()
    await seen(page, 'the same as before')
    await row(page, 'renamed').click()
    await page.locator('.side.old').getByText('line 20').waitFor()
    assert.equal(await page.locator('.side.new').count(), 1)
    assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth))
    await row(page, 'lock').click()
    assert(await page.getByLabel(/^@@ -0/).isDisabled())

    await page.getByLabel('Include scratch').click()
    await page.getByLabel('Include .envrc').click()
    await page.getByLabel('I have read the 1 held path').click()
    await page.getByLabel('Include .mcp.json').click()
    await page.getByLabel('Include .envrc').click()
    assert(!(await page.getByLabel('I have read the 1 held path').isChecked()))
    await page.getByLabel('Include .envrc').click()
    await button(page, 'Merge my edits').click()
    await seen(page, 'Your edits are merged')
    await button(page, 'Commit').click()
    await seen(page, 'Committed 5 changes')
    assert.deepEqual(box.names(), ['a', 'moved', 'renamed'])
  },
)

boxed('the history says why a run failed, was ended, or lost its changes', async box => {
  const sandbox = await box.open({ policy: { limits: { draftEntries: 10 } } })
  await assert.rejects(sandbox.run({ command: 'seq 50 | xargs touch', draft: 'work' }), { code: 'limit' })
  const run = await started(sandbox, { command: 'echo ready; sleep 100' })
  box.write('new/.env', 'TOKEN=1')
  await run.result
  await assert.rejects(sandbox.run({ command: 'true', draft: 'work', cwd: 'nowhere' }))
  const centre = new Centre(sandbox)
  await centre.call('health', [])
  const [failed, secret, limit, ...others] = await centre.call('history', [10])
  assert.match(failed.refusals.join(), /nowhere/)
  assert.match(secret.refusals.join(), /new\/\.env, a hidden path/)
  assert.match(limit.refusals.join(), /draftEntries/)
  assert.deepEqual([secret.state, others], ['stopped', []])
})

boxed('long lists and diffs put only what is in sight in the document', async box => {
  await (await box.open()).run({ command: 'seq 50000 > a.c; seq -f f%g 3000 | xargs touch' })
  const page = await visit(box)
  await page.locator('.diff .side').first().waitFor()
  await page.locator('.diff').evaluate(diff => diff.scrollTo(0, diff.scrollHeight))
  await page.locator('.diff code').getByText('50000', { exact: true }).waitFor()
  await page.getByRole('tree').press('End')
  await row(page, 'f999').waitFor()
  assert((await page.locator('*').count()) < 2000)
})

boxed('the server answers only the browser that spent the token', async box => {
  const address = await serve(box)
  const { origin, port } = new URL(address)
  const sandbox = await box.open()
  const inside = await sandbox.run({ argv: ['curl', '-sS', '--noproxy', '*', address] })
  assert.match(inside.stderr, /connect/i)
  await assert.rejects(ask(`http://127.0.0.2:${port}/`), { code: 'ECONNREFUSED' })
  for (const [where, headers] of [[origin], [`${address}x`], [address, { host: `rebound.example:${port}` }]])
    assert.equal((await ask(where, { headers })).status, 403)

  const first = await ask(address)
  assert.match(
    first.headers['content-security-policy'],
    /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
  )
  assert.equal((await ask(address)).status, 403)
  const [, cookie, base] = first.headers['set-cookie'][0].match(
    /^(.*?); Path=(.*?); HttpOnly; SameSite=Strict$/,
  )
  const call = (name, body, headers) =>
    ask(origin + base + name, { headers: { origin, cookie, ...headers }, body })
  assert.equal(JSON.parse((await call('pulse', '[]')).text).value.workspace, box.workspace)
  for (const headers of [
    { cookie: 'key=x' },
    { origin: 'http://127.0.0.1:1' },
    { origin: '' },
    { host: 'a.example' },
  ])
    assert.equal((await call('pulse', '[]', headers)).status, 403)
  assert.equal((await ask(`${origin}/pulse`, { headers: { origin, cookie }, body: '[]' })).status, 403)
  for (const [name, body] of [
    ['pulse', '{'],
    ['constructor', '[]'],
    ['review', '["../x"]'],
    ['file', '["a", "b", "c"]'],
  ])
    assert.equal(JSON.parse((await call(name, body)).text).error.code, 'usage')
})

boxed(
  'embedded: the page loads from its file, and commits only what it was shown under this policy',
  async box => {
    const sandbox = await box.open()
    const { draft } = await sandbox.run({ command: 'echo a > a' })
    let confirmed = 'yes'
    const centre = new Centre(sandbox, { confirmPolicy: () => confirmed })
    await assert.rejects(centre.call('commit', [draft.id, draft.revision, {}]), { code: 'stale-approval' })
    await assert.rejects(centre.call('discard', [draft.id, 'older']), { code: 'stale-approval' })
    await assert.rejects(centre.call('setPolicy', ['{"runtimes": []}', '{}\n']), { code: 'refused' })
    await assert.rejects(new Centre(sandbox).call('setPolicy', ['{}', '{}\n']), { code: 'refused' })

    const page = await browse(box)
    await page.exposeFunction('relay', (name, given) =>
      centre.call(name, given).then(
        value => ({ value }),
        error => ({ error: error.toJSON() }),
      ),
    )
    await page.addInitScript(() => {
      const get =
        (_, name) =>
        (...given) =>
          window.relay(name, given).then(({ value, error }) => (error ? Promise.reject(error) : value))
      window.ycode = { centre: new Proxy({}, { get }) }
    })
    await page.goto(`file://${centrePath}`)
    await row(page, 'a').waitFor()
    confirmed = true
    await centre.call('setPolicy', ['{"runtimes": []}', '{}\n'])
    await button(page, 'Commit').click()
    await seen(page, 'no longer what you reviewed')
    assert(!fs.existsSync(box.path('a')))
    await button(page, 'Commit').click()
    await seen(page, 'Committed 1 change')
  },
)
