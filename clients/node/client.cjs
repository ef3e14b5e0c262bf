// The read bridge's Node client: require(process.env.YCODE_SANDBOX_BRIDGE).
'use strict'

const fs = require('node:fs')
const net = require('node:net')
const { BridgeError, Calls, keep, statOf } = require('./calls.cjs')
const { Decoder } = require('./frames.cjs')

/** @typedef {import('./frames.cjs').Fields} Fields */
/** @typedef {import('./calls.cjs').Reply} Reply */
/** @typedef {import('./calls.cjs').Request} Request */
/** @typedef {import('./calls.cjs').Limits} Limits */
/** @typedef {import('./client.cjs').Path} Path */
/** @typedef {import('./client.cjs').PageOptions} PageOptions */
/** @typedef {Parameters<import('./calls.cjs').Calls['readFile']>[1]} ReadOptions */
/** @template T @typedef {import('./calls.cjs').Call<T>} Call */

function address() {
  const found = process.env.YCODE_SANDBOX_BRIDGE_ADDRESS
  if (found) return found
  throw new BridgeError('no-bridge', 'YCODE_SANDBOX_BRIDGE_ADDRESS is not set', {
    remedy: 'Start the run with --bridge workspace-read, and pass that variable on.',
  })
}

const unreachable = () =>
  new BridgeError('no-bridge', 'the bridge is not there, or has too many connections already')
const closed = () => new BridgeError('channel-closed', 'the connection to the bridge is closed')

/** It may have succeeded all the same. @param {string} id @returns {Reply} */
function lostReply(id) {
  return /** @type {Reply} */ ({
    request_id: id,
    code: 'channel-closed',
    message: 'the bridge went away before it answered',
  })
}

/** A named pipe is busy while other clients have taken each of its waiting instances. @param {string} path */
function openPipe(path) {
  for (
    const deadline = Date.now() + 5000;
    ;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1)
  ) {
    try {
      return fs.openSync(path, 'r+')
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EBUSY' || Date.now() > deadline)
        throw unreachable()
    }
  }
}

/** @returns {{ fd: number, close(): void }} */
function openBlocking() {
  const path = address()
  if (process.platform === 'win32') {
    const fd = openPipe(path)
    return { fd, close: () => fs.closeSync(fd) }
  }
  // Node has no blocking connect, but connects to a Unix socket before it returns. Paused, it reads nothing.
  const socket = net
    .connect(path)
    .pause()
    .unref()
    .on('error', () => {})
  const handle = /** @type {{ _handle: { fd: number, setBlocking(on: boolean): void } }} */ (
    /** @type {unknown} */ (socket)
  )._handle
  handle.setBlocking(true)
  return { fd: handle.fd, close: () => socket.destroy() }
}

class WorkspaceSync {
  /** @type {string | null} */
  lastRequestId = null
  /** @type {ReturnType<typeof openBlocking> | null} */
  #stream = openBlocking()
  #decoder = new Decoder()
  #calls

  constructor() {
    /** @type {unknown} */
    let limits
    while (this.#stream && !limits) this.#receive(fields => (limits = fields))
    if (!limits) throw unreachable()
    this.#calls = new Calls(/** @type {Limits} */ (limits))
  }

  /** It needs no deadline: the relay answers in the reader's place when that is late. @param {(fields: Fields) => void} take */
  #receive(take) {
    let size = 0
    try {
      size = this.#stream ? fs.readSync(this.#stream.fd, this.#decoder.room()) : 0
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code === 'EINTR') return
    }
    if (size) this.#decoder.advance(size, take)
    else this.close()
  }

  /** @param {Request[]} requests @returns {Reply[]} */
  #exchange(requests) {
    if (!this.#stream) throw closed()
    try {
      fs.writeFileSync(this.#stream.fd, Buffer.concat(requests.map(request => request.frame)))
    } catch {
      this.close()
    }
    /** @type {Map<string, Reply>} */
    const replies = new Map()
    /** @param {Fields} fields */
    const take = fields => {
      const request = requests.find(({ id }) => id === fields.request_id)
      if (request) replies.set(request.id, keep(fields, request))
    }
    while (this.#stream && replies.size < requests.length) this.#receive(take)
    return requests.map(({ id }) => replies.get(id) ?? lostReply(id))
  }

  /** @template T @param {Call<T>} call @param {boolean} named it sets lastRequestId @returns {T} */
  #perform(call, named = true) {
    if (named) this.lastRequestId = null
    let step = call.next()
    if (named && !step.done) this.lastRequestId = step.value[0]?.id ?? null
    while (!step.done) step = call.next(this.#exchange(step.value))
    return step.value
  }

  /** @param {Reply} first */
  #release(first) {
    if (this.#stream) this.#perform(this.#calls.release(first), false)
  }

  /** @param {Path} path @param {ReadOptions} [options] */
  readFileSync(path, options) {
    return this.#perform(this.#calls.readFile(path, options))
  }

  /** @param {Path} path */
  statSync(path) {
    return this.#perform(this.#calls.stat(path))
  }

  /** @param {Path} path */
  readdirSync(path = '') {
    return this.#perform(this.#calls.readdir(path))
  }

  /** @param {Path} path @param {PageOptions} options */
  *readdirPagesSync(path = '', { pageBytes } = {}) {
    const first = this.#perform(this.#calls.open('readdir', path))
    try {
      for (const page of this.#calls.pages(first, pageBytes)) {
        const entries = this.#perform(page, false)
        if (entries.length) yield entries
      }
    } finally {
      this.#release(first)
    }
  }

  /** @param {Path} path @returns {import('./client.cjs').SnapshotSync} */
  openSync(path) {
    const first = this.#perform(this.#calls.open('readFile', path))
    return {
      ...statOf(first),
      sha256: first.digest,
      readSync: (offset, length) => this.#perform(this.#calls.gather(first, { offset, length })),
      close: () => this.#release(first),
    }
  }

  /** @param {string} requestId */
  querySync(requestId) {
    return this.#perform(this.#calls.query(requestId))
  }

  close() {
    this.#stream?.close()
    this.#stream = null
  }
}

/** @typedef {{ requests: Request[], resume(replies: Reply[]): void, replies: Reply[], missing: number }} Job */

class Workspace {
  /** @type {string | null} */
  lastRequestId = null
  #socket
  #calls
  #closed = false
  #active = 0
  /** @type {Job[]} */
  #queued = []
  /** @type {Map<string, [Job, number, Request]>} */
  #asked = new Map()
  /** @type {Buffer[]} */
  #unsent = []
  /** @type {Promise<void>} */
  #ended

  /** @param {net.Socket} socket @param {Limits} limits @param {{ take(fields: Fields): void }} listener */
  constructor(socket, limits, listener) {
    this.#socket = socket.unref()
    this.#calls = new Calls(limits)
    listener.take = fields => this.#answer(fields)
    this.#ended = new Promise(resolve => socket.on('close', () => resolve(this.#abandon())))
  }

  #abandon() {
    this.#closed = true
    // A Map's iterator also reaches what the queued calls add meanwhile.
    for (const id of this.#asked.keys()) this.#answer(lostReply(id))
  }

  /** @param {Fields} fields */
  #answer(fields) {
    const found = this.#asked.get(String(fields.request_id))
    if (!found) return
    const [job, index, request] = found
    this.#asked.delete(request.id)
    job.replies[index] = keep(fields, request)
    if (!--job.missing) job.resume(job.replies)
  }

  /** Requests that are made together go in one write, and so share a flush. @param {Job} job */
  #send(job) {
    job.replies = []
    job.missing = job.requests.length
    if (!this.#unsent.length)
      process.nextTick(() => this.#socket.write(Buffer.concat(this.#unsent.splice(0))))
    job.requests.forEach((request, index) => {
      this.#asked.set(request.id, [job, index, request])
      this.#unsent.push(request.frame)
    })
  }

  #retire() {
    const next = this.#queued.shift()
    if (next) this.#send(next)
    else if (--this.#active) return
    else if (this.#closed) this.#socket.destroy()
    else this.#socket.unref() // an idle connection keeps no program from ending
  }

  /** @template T @param {Call<T>} call @param {boolean} named it sets lastRequestId @returns {Promise<T>} */
  #perform(call, named = true) {
    return new Promise((resolve, reject) => {
      const { concurrent, client_queue: most } = this.#calls.limits
      if (named) this.lastRequestId = null
      if (this.#closed) throw closed()
      if (named && this.#queued.length >= most)
        throw new BridgeError(
          'limit',
          `more than limits.bridgeClientQueue calls are waiting, which is ${most}`,
          { state: 'denied' },
        )
      const first = call.next()
      if (first.done) return resolve(first.value)
      if (named) this.lastRequestId = first.value[0]?.id ?? null
      /** @type {Job} */
      const job = {
        requests: first.value,
        replies: [],
        missing: 0,
        resume: replies => {
          try {
            const step = call.next(replies)
            if (!step.done) return this.#send(Object.assign(job, { requests: step.value }))
            resolve(step.value)
          } catch (error) {
            reject(error)
          }
          this.#retire()
        },
      }
      if (this.#active >= concurrent) return void this.#queued.push(job)
      if (!this.#active++) this.#socket.ref()
      this.#send(job)
    })
  }

  /** @param {Reply} first */
  async #release(first) {
    if (!this.#closed) await this.#perform(this.#calls.release(first), false)
  }

  /** @param {Path} path @param {ReadOptions} [options] */
  readFile(path, options) {
    return this.#perform(this.#calls.readFile(path, options))
  }

  /** @param {Path} path */
  stat(path) {
    return this.#perform(this.#calls.stat(path))
  }

  /** @param {Path} path */
  readdir(path = '') {
    return this.#perform(this.#calls.readdir(path))
  }

  /** @param {Path} path @param {PageOptions} options */
  async *readdirPages(path = '', { pageBytes } = {}) {
    const first = await this.#perform(this.#calls.open('readdir', path))
    try {
      for (const page of this.#calls.pages(first, pageBytes)) {
        const entries = await this.#perform(page, false)
        if (entries.length) yield entries
      }
    } finally {
      await this.#release(first)
    }
  }

  /** @param {Path} path @returns {Promise<import('./client.cjs').Snapshot>} */
  async open(path) {
    const first = await this.#perform(this.#calls.open('readFile', path))
    return {
      ...statOf(first),
      sha256: first.digest,
      read: (offset, length) => this.#perform(this.#calls.gather(first, { offset, length })),
      close: () => this.#release(first),
    }
  }

  /** @param {string} requestId */
  query(requestId) {
    return this.#perform(this.#calls.query(requestId))
  }

  close() {
    this.#closed = true
    if (!this.#active) this.#socket.ref().destroy()
    return this.#ended
  }
}

/** @returns {Promise<Workspace>} */
function connect() {
  return new Promise((resolve, reject) => {
    const decoder = new Decoder()
    // The first message has the limits.
    const listener = {
      /** @param {unknown} limits */
      take: limits => resolve(new Workspace(socket, /** @type {Limits} */ (limits), listener)),
    }
    /** @param {number} size */
    const callback = size => {
      decoder.advance(size, listener.take)
      return true
    }
    const socket = net.connect({ path: address(), onread: { buffer: () => decoder.room(), callback } })
    socket.on('error', () => {}).on('close', () => reject(unreachable()))
  })
}

function connectSync() {
  return new WorkspaceSync()
}

module.exports = { connect, connectSync, BridgeError }
