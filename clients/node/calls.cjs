// What each call says and checks, once for both kinds of connection. A call is a generator: it yields
// requests that may all be in flight together, and is resumed with their replies.
'use strict'

const { createHash, randomUUID } = require('node:crypto')
const { encode } = require('./frames.cjs')

/** @typedef {import('./client.cjs').State} State */
/** @typedef {import('./client.cjs').Entry} Entry */
/** @typedef {import('./client.cjs').Path} Path */
/** @typedef {import('./client.cjs').Range} Range */
/** @typedef {{ request_bytes: number, chunk_bytes: number, concurrent: number, client_queue: number }} Limits */
/** @typedef {{ id: string, frame: Buffer, into?: Buffer }} Request */
/**
 * A field that is zero or empty is left out.
 * @typedef {{ request_id: string, state?: State, code?: string, message?: string, remedy?: string,
 *   kind: import('./client.cjs').Kind, mode?: number, mtime?: number, size?: number, snapshot: string,
 *   digest: string, offset?: number, data?: Buffer, queried?: State, queried_code?: string }} Reply
 */
/** @template T @typedef {Generator<Request[], T, Reply[]>} Call */

const NOTHING = Buffer.alloc(0)
const PAGE_BYTES = 32 * 1024
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/

class BridgeError extends Error {
  /** @param {string} code @param {string} message @param {{ state?: State, requestId?: string, remedy?: string }} about */
  constructor(code, message, { state = 'failed', requestId, remedy = '' } = {}) {
    super(message)
    this.name = 'BridgeError'
    this.code = code
    this.state = state
    this.requestId = requestId ?? null
    this.remedy = remedy
  }
}

/** @param {Reply | undefined} reply @returns {Reply} */
function succeeded(reply) {
  if (reply?.state === 'succeeded') return reply
  const about = { state: reply?.state ?? 'unknown', requestId: reply?.request_id, remedy: reply?.remedy }
  throw new BridgeError(reply?.code ?? 'channel-closed', reply?.message ?? 'the reply is missing', about)
}

/**
 * Takes a reply out of the decoder's buffer, with its content where the request wants it.
 * @param {import('./frames.cjs').Fields} fields @param {Request} request @returns {Reply}
 */
function keep(fields, { into }) {
  const { data, digest, message, remedy } = fields
  if (data instanceof Uint8Array && data.length === into?.length) into.set(data)
  if (data instanceof Uint8Array) fields.data = data.length === into?.length ? into : Buffer.from(data)
  if (Buffer.isBuffer(digest)) fields.digest = digest.toString('hex')
  if (Buffer.isBuffer(message)) fields.message = message.toString()
  if (Buffer.isBuffer(remedy)) fields.remedy = remedy.toString()
  return /** @type {Reply} */ (fields)
}

/** @param {string} name @param {number | undefined} value */
function checkCount(name, value) {
  if (value !== undefined && !(Number.isSafeInteger(value) && value >= 0))
    throw new BridgeError('usage', `${name} has to be a whole number, zero or more`)
}

/** @param {Path} path @returns {Uint8Array} */
function bytesOf(path) {
  if (typeof path === 'string') return Buffer.from(path)
  if (path instanceof Uint8Array) return path
  throw new BridgeError('usage', 'a path has to be a string or bytes')
}

/** @param {Reply} first @param {import('node:crypto').Hash} hash */
function checkDigest(first, hash) {
  if (hash.digest('hex') !== first.digest)
    throw new BridgeError('damaged', 'the content does not have its SHA-256', { requestId: first.request_id })
}

/** @param {Reply} reply @returns {import('./client.cjs').Stat} */
function statOf({ kind, size = 0, mode = 0, mtime = 0 }) {
  return { kind, size, mode, mtimeMs: mtime / 1e6 }
}

/** The whole entries of a piece of a listing, and what is left over. @param {Buffer} bytes @returns {[Entry[], Buffer]} */
function entriesOf(bytes) {
  const entries = []
  let at = 0
  for (let end; (end = bytes.indexOf(0, at)) >= 0; at = end + 1) {
    /** @type {Entry} */
    const entry = {
      name: bytes.toString('utf8', at + 1, end),
      kind: bytes[at] === 0x64 ? 'directory' : 'file',
    }
    if (entry.name.includes('\ufffd') && !Buffer.from(entry.name).equals(bytes.subarray(at + 1, end)))
      entry.nameBytes = Buffer.from(bytes.subarray(at + 1, end))
    entries.push(entry)
  }
  return [entries, bytes.subarray(at)]
}

class Calls {
  /** @param {Limits} limits */
  constructor(limits) {
    this.limits = limits
  }

  /** @param {string} operation @param {import('./frames.cjs').Fields} args @returns {Request} */
  request(operation, args) {
    const id = randomUUID()
    const frame = encode(
      'bridge_request',
      { version: 1, request_id: id, operation, args },
      this.limits.request_bytes,
    )
    if (frame) return { id, frame }
    throw new BridgeError('limit', 'the path is too long for limits.bridgeRequestBytes', { state: 'denied' })
  }

  /** @param {string} operation @param {import('./frames.cjs').Fields} args @returns {Call<Reply>} */
  *ask(operation, args) {
    return succeeded((yield [this.request(operation, args)])[0])
  }

  /**
   * Bytes of the snapshot that `first` tells of. `head` has those that came with it.
   * @param {Reply} first @param {Range} range @param {Buffer} head @returns {Call<Buffer>}
   */
  *gather(first, { offset = 0, length }, head = NOTHING) {
    checkCount('offset', offset)
    checkCount('length', length)
    const size = first.size ?? 0
    const end = Math.min(size, offset + (length ?? size))
    const wanted = Math.max(end - offset, 0)
    const content = head.length === wanted ? head : Buffer.allocUnsafe(wanted)
    if (content !== head) head.copy(content)
    const { chunk_bytes: step, concurrent } = this.limits
    for (let at = offset + head.length; at < end;) {
      const requests = []
      for (let next = at; next < end && requests.length < concurrent; next += step) {
        const into = content.subarray(next - offset, next - offset + step)
        requests.push({
          ...this.request('readChunk', { snapshot: first.snapshot, offset: next, length: into.length }),
          into,
        })
      }
      for (const reply of yield requests) {
        const { snapshot, digest, offset: from = 0, data = NOTHING } = succeeded(reply)
        if (
          snapshot !== first.snapshot ||
          digest !== first.digest ||
          from !== at ||
          data.length !== Math.min(step, end - at)
        )
          throw new BridgeError('damaged', 'a chunk is not the one that was asked for', {
            requestId: reply.request_id,
          })
        at += data.length
      }
    }
    if (content.length === size) checkDigest(first, createHash('sha256').update(content))
    return content
  }

  /** @param {Path} path @param {BufferEncoding | Range & { encoding?: BufferEncoding | null }} [options] @returns {Call<Buffer | string>} */
  *readFile(path, options) {
    const { offset, length, encoding } =
      typeof options === 'string' ? { encoding: options, offset: 0, length: undefined } : (options ?? {})
    checkCount('offset', offset)
    checkCount('length', length)
    // On the wire a length of 0 is all the rest.
    const first = yield* this.ask('readFile', {
      path: bytesOf(path),
      offset,
      length: length === 0 ? 1 : length,
    })
    const content = yield* this.gather(first, { offset, length }, first.data)
    return encoding ? content.toString(encoding) : content
  }

  /** @param {Path} path @returns {Call<import('./client.cjs').Stat>} */
  *stat(path) {
    return statOf(yield* this.ask('stat', { path: bytesOf(path) }))
  }

  /** @param {Path} path @returns {Call<Entry[]>} */
  *readdir(path) {
    const first = yield* this.ask('readdir', { path: bytesOf(path) })
    return entriesOf(yield* this.gather(first, {}, first.data))[0]
  }

  /** @param {'readFile' | 'readdir'} operation @param {Path} path @returns {Call<Reply>} */
  *open(operation, path) {
    return yield* this.ask(operation, { path: bytesOf(path), length: 1, keep: true })
  }

  /** @param {Reply} first @returns {Call<void>} */
  *release(first) {
    yield [this.request('release', { snapshot: first.snapshot })] // one that cannot be released expires
  }

  /** One call for each page of an open listing. @param {Reply} first @param {number} pageBytes @returns {Generator<Call<Entry[]>>} */
  *pages(first, pageBytes = PAGE_BYTES) {
    checkCount('pageBytes', pageBytes)
    const hash = createHash('sha256')
    const size = first.size ?? 0
    const length = pageBytes || PAGE_BYTES
    /** @type {Buffer} */
    let rest = NOTHING
    /** @param {Calls} calls @param {number} offset @returns {Call<Entry[]>} */
    function* page(calls, offset) {
      const bytes = yield* calls.gather(first, { offset, length })
      hash.update(bytes)
      if (offset + length >= size) checkDigest(first, hash)
      const [entries, left] = entriesOf(Buffer.concat([rest, bytes]))
      rest = left
      return entries
    }
    for (let offset = 0; offset < size; offset += length) yield page(this, offset)
  }

  /** @param {string} requestId @returns {Call<import('./client.cjs').Outcome>} */
  *query(requestId) {
    const id = String(requestId).toLowerCase()
    if (!UUID.test(id)) throw new BridgeError('usage', 'a request id is a UUID')
    const { queried: state = 'unknown', queried_code: code } = yield* this.ask('query', { request_id: id })
    return code ? { requestId: id, state, code } : { requestId: id, state }
  }
}

module.exports = { BridgeError, Calls, keep, statOf }
