// The bridge's frames: a length, then as much of MessagePack as its messages use.
'use strict'

/** @typedef {{ [field: string]: string | number | boolean | Uint8Array | Fields | undefined }} Fields */

const PREFIX = 4

/**
 * Returns where the value ends, which is past the buffer if it does not fit.
 * @param {Buffer} out @param {number} at @param {Fields[string]} value @returns {number}
 */
function pack(out, at, value) {
  if (at + 9 > out.length) return Infinity
  if (typeof value === 'boolean') return out.writeUInt8(value ? 0xc3 : 0xc2, at)
  if (typeof value === 'number') return out.writeBigUInt64BE(BigInt(value), out.writeUInt8(0xcf, at))
  if (typeof value === 'string' && value.length < 32) {
    out[at++] = 0xa0 | value.length
    if (at + value.length > out.length) return Infinity
    for (let i = 0; i < value.length; i++) out[at++] = value.charCodeAt(i)
    return at
  }
  if (typeof value === 'string' || value instanceof Uint8Array) {
    const start = out.writeUInt32BE(value.length, out.writeUInt8(typeof value === 'string' ? 0xdb : 0xc6, at))
    if (start + value.length > out.length) return Infinity
    if (typeof value === 'string') out.write(value, start, 'latin1')
    else out.set(value, start)
    return start + value.length
  }
  const head = at++
  let count = 0
  for (const name in value) {
    if (!value[name]) continue
    at = pack(out, pack(out, at, name), value[name])
    count++
  }
  out[head] = 0x80 | count
  return at
}

let scratch = Buffer.alloc(0)

/**
 * Strings have to be ASCII. Null if the message is over `limit` bytes.
 * @param {string} name @param {Fields} fields @param {number} limit @returns {Buffer | null}
 */
function encode(name, fields, limit) {
  if (scratch.length < limit + 16) scratch = Buffer.alloc(limit + 16)
  scratch[PREFIX] = 0x92
  const end = pack(scratch, pack(scratch, PREFIX + 1, name), fields)
  if (end - PREFIX > limit) return null
  scratch.writeUInt32BE(end - PREFIX)
  return Buffer.from(scratch.subarray(0, end))
}

/**
 * The fields of a frame's message. Bytes are views of the frame.
 * @param {Buffer} frame @returns {Fields}
 */
function decode(frame) {
  let at = 1
  /** @param {number} size */
  const unsigned = size => (size < 8 ? frame.readUIntBE((at += size) - size, size) : Number(frame.readBigUInt64BE((at += 8) - 8)))
  /** @param {number} size */
  const signed = size => (size < 8 ? frame.readIntBE((at += size) - size, size) : Number(frame.readBigInt64BE((at += 8) - 8)))
  /** @param {number} size */
  const text = size => frame.toString('utf8', at, (at += size))
  /** @param {number} size */
  const bytes = size => frame.subarray(at, (at += size))
  /** @param {number} count */
  const map = count => {
    /** @type {Fields} */
    const fields = {}
    while (count--) fields[String(next())] = next()
    return fields
  }
  /** @returns {Fields[string]} */
  const next = () => {
    const tag = frame.readUInt8(at++)
    if (tag < 0x80) return tag
    if (tag < 0x90) return map(tag & 0x0f)
    if (tag >= 0xe0) return tag - 0x100
    if (tag >= 0xa0 && tag < 0xc0) return text(tag & 0x1f)
    if (tag >= 0xc4 && tag <= 0xc6) return bytes(unsigned(1 << (tag - 0xc4)))
    if (tag >= 0xcc && tag <= 0xcf) return unsigned(1 << (tag - 0xcc))
    if (tag >= 0xd0 && tag <= 0xd3) return signed(1 << (tag - 0xd0))
    if (tag >= 0xd9 && tag <= 0xdb) return text(unsigned(1 << (tag - 0xd9)))
    throw new Error(`the bridge sent a value of the unknown type ${tag}`)
  }
  next()
  return /** @type {Fields} */ (next())
}

/** Cuts a stream into messages. The caller may use its buffer again. */
class Splitter {
  #prefix = Buffer.alloc(PREFIX)
  /** @type {Buffer} */
  #piece = this.#prefix
  #filled = 0

  /** @param {Buffer} bytes @param {number} size @returns {Fields[]} */
  take(bytes, size) {
    const messages = []
    for (let at = 0; at < size; ) {
      const copied = bytes.copy(this.#piece, this.#filled, at, size)
      at += copied
      this.#filled += copied
      if (this.#filled < this.#piece.length) break
      const whole = this.#piece !== this.#prefix
      if (whole) messages.push(decode(this.#piece))
      this.#piece = whole ? this.#prefix : Buffer.allocUnsafe(this.#prefix.readUInt32BE())
      this.#filled = 0
    }
    return messages
  }
}

module.exports = { encode, Splitter }
