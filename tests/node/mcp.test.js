const assert = require('node:assert/strict')
const { execFileSync, spawnSync } = require('node:child_process')
const fs = require('node:fs')
const path = require('node:path')
const { MCP, connect } = require('./agent')
const { YSB, boxed, processes, until } = require('./box')

const YES = { action: 'accept', content: { commit: true } }

boxed('the agent sees its own work, across restarts, and the workspace stays as it was', async box => {
  box.write('src/a.txt', '\ufeffone\r\ntwo\r\n')
  const first = await connect(box)
  await first.does('edit_file', { path: 'src/a.txt', oldText: 'one\ntwo', newText: '1\n2' })
  await first.does('write_file', { path: box.path('new/b.txt'), content: 'b' })
  assert.match(
    await first.does('execute_command', { command: 'cat new/b.txt > c; echo hi' }),
    /hi\n[^]*create c/,
  )
  await first.client.close()

  const agent = await connect(box)
  assert.equal(await agent.does('read_file', { path: './src/a.txt' }), '1\r\n2\r\n')
  assert.equal(await agent.does('list_directory', { path: '.' }), 'c\nnew/\nsrc/')
  assert.match(await agent.does('list_changes', { diff: true }), /^4 changes[^]*update src\/a.txt[^]*^\+2/m)
  assert.deepEqual(box.names(), ['src'])
  assert.match(box.ysb('maintain', 'runs')[0].owner.sessionId, /^mcp-/)
})

boxed('parallel calls take turns', async box => {
  const agent = await connect(box)
  const numbers = [...Array(6).keys()]
  await Promise.all(
    numbers.flatMap(number => [
      agent.does('execute_command', { command: `echo ${number} >> log` }),
      agent.does('write_file', { path: `f${number}`, content: '' }),
    ]),
  )
  assert.equal(await agent.does('read_file', { path: 'log' }), `${numbers.join('\n')}\n`)
})

boxed('a bad call is a tool error that says what to do, and the server goes on', async box => {
  box.write('.env', 'TOKEN=secret')
  box.write('twice', 'x x')
  box.write('binary', 'a\0b')
  const agent = await connect(box)
  for (const [name, input, expected] of [
    ['execute_command', {}, /command/],
    ['execute_command', { command: 'true', timeoutMs: 1e9 }, /timeoutMs/],
    ['execute_command', { command: 'true', cwd: '..' }, /cwd/],
    ['execute_command', { command: 'cat .env' }, /Exit code 1[^]*No such file/],
    ['request_commit', { commit: true }, /commit/],
    ['read_file', { path: 7 }, /path/],
    ['run_anything', {}, /no such tool.*execute_command/],
    ['read_file', { path: '.env' }, /hidden[^]*Only the user/],
    ['read_file', { path: '../home' }, /denied/],
    ['read_file', { path: `${box.workspace}-other/twice` }, /denied/],
    ['read_file', { path: 'binary' }, /binary/],
    ['read_file', { path: 'missing' }, /list_directory/],
    ['write_file', { path: '.env', content: '' }, /hidden/],
    ['edit_file', { path: 'twice', oldText: 'x', newText: 'y' }, /replaceAll/],
  ])
    assert.match(await agent.fails(name, input), expected)
  assert.match(await agent.does('list_changes'), /no changes/)
})

boxed('all that comes back is bounded', async box => {
  box.write('long', Array.from({ length: 5000 }, (_, line) => `line ${line + 1}\n`).join(''))
  box.write('wide', 'x'.repeat(1e6))
  const agent = await connect(box)
  const output = await agent.does('execute_command', { command: 'seq 2000000; seq 1500 | xargs touch' })
  assert.match(output, /stdout\n1\n2\n[^]*is cut[^]*\n2000000\n[^]*1480 more/)
  assert.match(
    await agent.does('read_file', { path: 'long' }),
    /line 2000\n.*of 5000; go on with offset 2001/,
  )
  assert.equal(await agent.does('read_file', { path: 'long', offset: 5000 }), 'line 5000\n')
  const others = [['read_file', { path: 'wide' }], ['list_directory'], ['list_changes', { diff: true }]]
  for (const text of [output, ...(await Promise.all(others.map(call => agent.does(...call))))])
    assert(text.length < 70_000)
})

boxed('pages, encodings and images', async box => {
  box.write('empty', '')
  box.write('three', 'a\n\nc')
  box.write('wide', `${'x'.repeat(40_000)}\n`.repeat(2) + 'short\n')
  box.write('utf16', Buffer.from('\ufeff中\n', 'utf16le'))
  box.write('pointer.png', 'version https://git-lfs.github.com/spec/v1\n')
  box.write('picture', Buffer.from('GIF89a\x01\0\x01\0'))
  const agent = await connect(box)
  for (const [input, expected] of [
    [{ path: 'empty' }, /^\[empty\]$/],
    [{ path: 'three', offset: 2, limit: 1 }, /^\n\[lines 2 to 2 of 3; go on with offset 3\]$/],
    [{ path: 'three', offset: 3 }, /^c$/],
    [{ path: 'three', offset: 4 }, /ends at line 3/],
    [{ path: 'wide' }, /^x+\n\[lines 1 to 1 of 3;/],
    [{ path: 'utf16' }, /^中\n$/],
    [{ path: 'pointer.png' }, /^version/],
  ])
    assert.match(await agent.does('read_file', input), expected)
  const { content } = await agent.client.callTool({ name: 'read_file', arguments: { path: 'picture' } })
  assert.equal(content[0].mimeType, 'image/gif')
})

boxed('a long message arrives whole, and one that is no request is passed over', async box => {
  const agent = await connect(box)
  await agent.client.transport.send(null)
  await agent.client.transport.send({ jsonrpc: '2.0', id: 'x', method: 'tools/call', params: 7 })
  await assert.rejects(agent.client.listPrompts(), { code: -32601 })
  await agent.does('write_file', { path: 'big', content: '中\u2028'.repeat(2e6) })
  assert.match(await agent.does('execute_command', { command: 'wc -c < big' }), /\n12000000$/)
})

boxed('a command reports progress, and can be cancelled', async box => {
  const agent = await connect(box)
  const cancel = new AbortController()
  const mark = `7${process.pid}`
  const running = agent.client.callTool(
    { name: 'execute_command', arguments: { command: `echo working; sleep ${mark}` } },
    undefined,
    { signal: cancel.signal, onprogress: ({ message }) => message === 'working' && cancel.abort() },
  )
  await assert.rejects(running, /abort/i)
  await until(() => !processes().some(({ argv }) => argv[1] === mark), 'the command to end')
  await agent.does('execute_command', { command: 'true' })
})

boxed('the policy holds, and the agent hears what would allow more', async box => {
  box.write('../policy.json', '{"limits": {"timeoutMs": 1500, "fileBytes": 10}}')
  const agent = await connect(box, { words: ['--policy', box.path('../policy.json')] })
  assert.match(await agent.fails('execute_command', { command: 'sleep 100' }), /timed out.*limits.timeoutMs/)
  assert.match(
    await agent.fails('write_file', { path: 'a', content: 'x'.repeat(11) }),
    /fileBytes[^]*ask them/,
  )
})

boxed('an edit of the policy file holds from the next call, and voids an open question', async box => {
  const file = box.path('../policy.json')
  box.write('notes', 'private')
  box.write(file, '{}')
  const person = () => (box.write(file, '{"runtimes": []}'), YES)
  const agent = await connect(box, { person, words: ['--policy', file] })
  await agent.does('read_file', { path: 'notes' })
  box.write(file, '{"filesystem": {"denyRead": ["notes"], "denyWrite": ["lock"]}}')
  assert.match(await agent.fails('read_file', { path: 'notes' }), /hidden/)
  await agent.does('execute_command', { command: 'test ! -e notes && touch a lock' })
  assert.match(await agent.fails('request_commit'), /not asked.*revert_paths.*\ncreate lock \[denied\]/)
  await agent.does('revert_paths', { paths: [box.path('lock')] })
  assert.match(await agent.fails('request_commit'), /stale-approval/)
  for (const spoil of [() => box.write(file, '{'), () => fs.rmSync(file)]) {
    spoil()
    assert.match(await agent.fails('read_file', { path: 'notes' }), /policy file is broken/)
  }
  assert.deepEqual(box.names(), ['notes'])
})

boxed('the default policy file counts as it does for ysb', async box => {
  const { policyPlace } = box.ysb('where')
  const leadTo = target => (
    fs.rmSync(policyPlace, { force: true }),
    fs.symlinkSync(box.path(target), policyPlace)
  )
  box.write('.env', 'made-up')
  box.write(policyPlace, '')
  for (const file of ['policy.json', '../policy.json'])
    box.write(file, '{"filesystem": {"allowRead": [".env"]}}')
  leadTo('policy.json')
  const agent = await connect(box)
  assert.match(await agent.fails('read_file', { path: '.env' }), /hidden/)
  leadTo('../missing.json')
  assert.match(await agent.fails('read_file', { path: 'policy.json' }), /policy file is broken/)
  fs.appendFileSync(box.path('../policy.json'), '\n')
  leadTo('../policy.json')
  assert.equal(await agent.does('read_file', { path: '.env' }), 'made-up')
})

boxed('a client that cannot ask gets commands for the person, and they work', async box => {
  const agent = await connect(box, { words: ['--draft', 'work'] })
  await agent.does('write_file', { path: 'a', content: 'a' })
  const commit = async () => `${YSB} ${(await agent.does('request_commit')).match(/ysb (commit work .*)/)[1]}`
  await agent.fails('execute_command', { command: await commit() })
  assert.deepEqual(box.names(), [])
  execFileSync('sh', ['-c', await commit()], { stdio: 'pipe' })
  assert.equal(box.read('a'), 'a')
})

boxed('only a yes commits, and held paths need their own', async box => {
  box.write('old', 'gone')
  const answers = [
    { action: 'decline' },
    { action: 'cancel' },
    { action: 'accept', content: { commit: false, allowHeld: true } },
    YES,
    { action: 'accept', content: { commit: true, allowHeld: true } },
  ]
  let asked
  const agent = await connect(box, { person: ({ message }) => ((asked = message), answers.shift()) })
  const command = `rm old; echo x > .envrc; seq 100 | xargs touch; touch "$(printf '!\\n\\033[2J')"`
  await agent.does('execute_command', { command })
  for (let count = 0; count < 3; count++)
    assert.match(await agent.does('request_commit', { summary: 'safe\nreally' }), /did not approve/)
  assert.match(asked, /\(1 deleted, 1 held\)[^]*create .envrc \[held\]\ndelete old\ncreate !\\x0a\\x1b\[2J/)
  assert.match(asked, /agent says: "safe\\x0areally"/)
  assert.match(await agent.fails('request_commit'), /held[^]*\.envrc/)
  assert.deepEqual(box.names(), ['old'])
  assert.match(await agent.does('request_commit'), /Committed as transaction/)
  assert.equal(box.read('.envrc'), 'x\n')
})

boxed('work that is added while the person is asked is not approved', async box => {
  const person = async () => (await agent.does('write_file', { path: 'late', content: '' }), YES)
  const agent = await connect(box, { person })
  await agent.does('write_file', { path: 'a', content: 'a' })
  assert.match(await agent.fails('request_commit'), /stale-approval/)
  assert.deepEqual(box.names(), [])
})

boxed("a conflict with the person's edits has a way out", async box => {
  box.write('apart', '1\n2\n3\n4\n5\n')
  box.write('same', 'old\n')
  const agent = await connect(box, { person: () => YES })
  await agent.does('execute_command', { command: 'sed -i s/1/agent/ apart; echo agent > same' })
  box.write('apart', '1\n2\n3\n4\nperson\n')
  box.write('same', 'person\n')
  assert.match(await agent.fails('request_commit'), /could not be merged:\n {2}same[^]*revert_paths/)
  await agent.does('revert_paths', { paths: ['same'] })
  await agent.does('request_commit')
  assert.deepEqual([box.read('apart'), box.read('same')], ['agent\n2\n3\n4\nperson\n', 'person\n'])
})

boxed('wrong usage is refused at the start', async box => {
  const places = ['--workspace', box.workspace, '--state-root', box.stateRoot]
  for (const [words, status, expected] of [
    [['--darft', 'x'], 2, /--darft/],
    [['--draft', '../x'], 2, /\.\.\/x/],
    [['--policy', 'missing.json'], 1, /missing\.json/],
  ]) {
    const ended = spawnSync(MCP, [...places, ...words], { encoding: 'utf8' })
    assert.deepEqual([ended.status, ended.stdout], [status, ''], ended.stderr)
    assert.match(ended.stderr, expected)
  }
  assert.match(execFileSync(MCP, ['--version'], { encoding: 'utf8' }), /^ysb-mcp \d+\.\d+/)
})

boxed("the MCP Inspector's command line lists and calls the tools", async box => {
  const inspector = path.join(__dirname, 'node_modules/@modelcontextprotocol/inspector-cli/build/index.js')
  const server = [MCP, '--workspace', box.workspace, '--state-root', box.stateRoot]
  const options = { cwd: path.dirname(inspector) }
  const inspect = (...words) =>
    JSON.parse(execFileSync(process.execPath, [inspector, ...server, ...words], options))
  assert.equal(
    inspect('--method', 'tools/list')
      .tools.map(tool => tool.name)
      .sort()
      .join(' '),
    'edit_file execute_command list_changes list_directory read_file request_commit revert_paths write_file',
  )
  const call = ['--method', 'tools/call', '--tool-name', 'execute_command', '--tool-arg', 'command=echo hi']
  assert.match(inspect(...call).content[0].text, /stdout\nhi/)
})
