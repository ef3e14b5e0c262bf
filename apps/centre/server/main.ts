#!/usr/bin/env node
// ysb-centre: the security centre in a browser.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { createInterface } from 'node:readline'
import { SandboxError } from 'ycode-sandbox'
import { Centre } from 'ycode-sandbox/centre'
import { runProgram } from '../../common/command_line'
import { Gate } from './gate'
import { serve } from './serve'

// The other calls go on working while the policy file is broken.
const NEED_POLICY = new Set(['review', 'commit', 'merge', 'health', 'cleanUp', 'policy', 'setPolicy'])

runProgram({
  name: 'ysb-centre',
  summary: 'Serves the security centre on loopback, and prints an address that works once.',
  options: { port: ['N', 'by default any free one'] },
  async start(sandbox, policy, { port = '0' }) {
    if (!/^\d{1,5}$/.test(port) || Number(port) > 65535)
      throw new SandboxError('usage', `--port takes a number up to 65535, not "${port}"`)
    const centre = new Centre(sandbox, { confirmPolicy: text => policy.save(text) })
    const server = createServer().listen(Number(port), '127.0.0.1')
    await once(server, 'listening')
    const gate = new Gate((server.address() as AddressInfo).port)
    const call = async (name: string, given: unknown): Promise<unknown> => {
      if (NEED_POLICY.has(name)) await policy.follow()
      return centre.call(name, given)
    }
    server.on('request', serve(gate, call))
    console.log(gate.invite())
    if (!process.stdin.isTTY) return
    console.error('That address works once. Press Enter for another, or Ctrl-C to stop.')
    createInterface({ input: process.stdin }).on('line', () => console.log(gate.invite()))
  },
})
