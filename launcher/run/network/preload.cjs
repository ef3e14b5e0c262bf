// Preloaded into every Node of a run that has a proxy, since Node's own fetch, http and https do not look for one.
'use strict'

const original = globalThis.fetch
const USUAL_DISPATCHER = Symbol.for('undici.globalDispatcher.1')
const { HTTPS_PROXY: proxy, NO_PROXY: direct = '' } = process.env
let tunnels

const bare = host => host.replace(/^\[|\]$/g, '')
// NO_PROXY has the usual names of the run's own loopback, unless they stand for the host's.
const isDirect = host =>
  direct.split(',').includes(bare(host).toLowerCase()) ||
  /^(::|::ffff:127\.[\d.]+|127\.(?!0\.0\.1$)[\d.]+|.+\.localhost)$/i.test(bare(host)) ||
  (host !== 'localhost' && host === require('node:os').hostname())

function tunnel(host, port, connected) {
  const { hostname, port: proxyPort } = new URL(proxy)
  const path = `${host.includes(':') ? `[${host}]` : host}:${port}`
  require('node:http')
    .request({
      hostname,
      port: proxyPort,
      method: 'CONNECT',
      path,
      createConnection: () => require('node:net').connect(proxyPort || 80, bare(hostname)),
    })
    .on('error', connected)
    .on('connect', (reply, socket) => {
      if (reply.statusCode === 200) return connected(null, socket)
      socket.destroy()
      connected(new Error(reply.statusMessage))
    })
    .end()
}

function connect({ hostname, port, protocol }, callback) {
  const net = require('node:net')
  const host = bare(hostname)
  const secure = protocol === 'https:'
  const settleOn = (event, socket) => {
    const failed = error => callback(error)
    socket.once('error', failed).once(event, () => callback(null, socket.off('error', failed)))
  }
  const connected = (error, socket) => {
    if (error) return callback(error)
    socket.setNoDelay(true)
    if (!secure) return callback(null, socket)
    const servername = net.isIP(host) ? undefined : host
    const options = { socket, host, servername, ALPNProtocols: ['http/1.1'] }
    settleOn('secureConnect', require('node:tls').connect(options))
  }
  port ||= secure ? 443 : 80
  if (!isDirect(host)) return tunnel(host, port, connected)
  const socket = net.connect(port, host).once('error', connected)
  socket.once('connect', () => connected(null, socket.off('error', connected)))
}

// Node does not export its Agent. A program that has put a proxy or a mock in its place keeps that.
function dispatcherFor(input) {
  const url = new URL(input instanceof Request ? input.url : input)
  const usual = globalThis[USUAL_DISPATCHER]?.constructor
  if (usual?.name !== 'Agent' || isDirect(url.hostname)) return undefined
  return (tunnels ??= new usual({ connect }))
}

// Every agent that inherits this method is served, and one that has a proxy of its own keeps that.
function routeAgents({ Agent }, isSecure) {
  const { createConnection } = Agent.prototype
  Agent.prototype.createConnection = function (...words) {
    const [options, created] = words
    const { host, port, socketPath, socket, lookup } = options ?? {}
    const staysAsItIs = !host || socketPath || socket || lookup || typeof created !== 'function'
    if (staysAsItIs || isDirect(host) || proxy === `http://${host}:${port}`)
      return createConnection.apply(this, words)
    tunnel(bare(host), port, (error, socket) => {
      if (error) return created(error)
      const opened = isSecure ? createConnection.call(this, { ...options, socket }) : socket
      if (options.timeout) opened.setTimeout(options.timeout)
      created(null, opened)
    })
  }
}

if (proxy) {
  routeAgents(require('node:http'), false)
  routeAgents(require('node:https'), true)
}

if (original && proxy)
  globalThis.fetch = function fetch(input, init = undefined) {
    let dispatcher
    try {
      dispatcher = init?.dispatcher ? undefined : dispatcherFor(input)
    } catch {
      // The real one has its own words for a bad URL.
    }
    if (!dispatcher) return original(input, init)
    return original(
      input,
      Object.create(init ?? null, { dispatcher: { value: dispatcher, enumerable: true } }),
    )
  }
