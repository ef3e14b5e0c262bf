// ysb-centre, and its page in a real Chromium.
const assert = require('node:assert/strict')
const { execFileSync, spawn } = require('node:child_process')
const { once } = require('node:events')
const path = require('node:path')
const { createInterface } = require('node:readline')
const { chromium } = require('playwright-core')
const { PACKAGE } = require('./box')

const CENTRE = path.join(PACKAGE, '../.bin/ysb-centre')
const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
]

/** Gives the address that it prints. */
async function serve(box, ...words) {
  const places = ['--workspace', box.workspace, '--state-root', box.stateRoot]
  const server = spawn(CENTRE, [...places, ...words], { stdio: ['ignore', 'pipe', 'inherit'] })
  box.hosts.push(server)
  return (await once(createInterface(server.stdout), 'line'))[0]
}

/** A page whose errors, and requests to anywhere else, fail the test when it is closed. */
async function browse(box, options = {}) {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim()
  const browser = await chromium.launch({ executablePath, args: OFFLINE })
  const page = await browser.newPage({ viewport: { width: 1360, height: 800 }, locale: 'en-GB', ...options })
  const faults = []
  page.setDefaultTimeout(30_000)
  page.on('pageerror', error => faults.push(error.message))
  page.on('console', message => message.type() === 'error' && faults.push(message.text()))
  page.on(
    'request',
    request => /^(http:..127\.0\.0\.1:|file:|data:)/.test(request.url()) || faults.push(request.url()),
  )
  box.opened.push({ close: () => browser.close().then(() => assert.deepEqual(faults, [])) })
  return page
}

async function visit(box, ...words) {
  const [address, page] = await Promise.all([serve(box, ...words), browse(box)])
  await page.goto(address)
  return page
}

module.exports = { browse, serve, visit }
