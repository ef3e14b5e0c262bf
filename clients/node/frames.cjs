// The bridge's frames: a length, then as much of MessagePack as its messages use.
'use strict'

/** @typedef {{ [field: string]: string | number | boolean | Uint8Array | Fields | undefined }} Fields */

const PREFIX = 4
const NAME_MAX = 32

/**
 * Returns where the value ends, which is past the buffer if it does not fit.
 * @param {Buffer} out @param {number} at @param {Fields[string]} value @returns {number}
 */
function pack(out, at, value) {
  if (at + 9 > out.length) return Infinity
  if (typeof value === 'boolean') return out.writeUInt8(value ? 0xc3 : 0xc2, at)
  if (typeof value === 'number')
    return out.writeUInt32BE(
      value >>> 0,
      out.writeUInt32BE(Math.floor(value / 2 ** 32), out.writeUInt8(0xcf, at)),
    )
  if (typeof value === 'string') {
    out[at++] = 0xd9
    out[at++] = value.length
    for (let i = 0; i < value.length; i++) out[at++] = value.charCodeAt(i)
    return at
  }
  if (value instanceof Uint8Array) {
    const start = out.writeUInt32BE(value.length, out.writeUInt8(0xc6, at))
    if (start + value.length <= out.length) out.set(value, start)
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
 * Strings have to be ASCII and under 256 bytes. Null if the message is over `limit` bytes.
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

/** Cuts a stream into messages, and decodes each where it lies. */
class Decoder {
  #bytes = Buffer.allocUnsafe(64 * 1024)
  #filled = 0
  #at = 0
  /** Field names by their length and first letter, since making a string costs more than comparing one. */
  #names = Array.from({ length: NAME_MAX * 128 }, () => '')

  /** Where the stream's next bytes go. It holds all that the frame under way still needs. */
  room() {
    const needed = this.#filled < PREFIX ? 0 : PREFIX + this.#bytes.readUInt32BE()
    if (needed > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], needed)
    return this.#bytes.subarray(this.#filled)
  }

  /**
   * Bytes in a message are good only during the call.
   * @param {number} size how many have arrived @param {(fields: Fields) => void} take
   */
  advance(size, take) {
    const bytes = this.#bytes
    let start = 0
    this.#filled += size
    while (start + PREFIX <= this.#filled && start + PREFIX + bytes.readUInt32BE(start) <= this.#filled) {
      this.#at = start + PREFIX + 1
      this.#name()
      take(/** @type {Fields} */ (this.#value()))
      start += PREFIX + bytes.readUInt32BE(start)
    }
    if (start) bytes.copyWithin(0, start, this.#filled)
    this.#filled -= start
  }

  #name() {
    const bytes = this.#bytes
    const size = bytes.readUInt8(this.#at) & 0x1f
    const start = this.#at + 1
    const slot = size * 128 + bytes.readUInt8(start)
    const known = this.#names[slot] ?? ''
    let same = 0
    while (same < known.length && known.charCodeAt(same) === bytes[start + same]) same++
    this.#at = start + size
    return same === size ? known : (this.#names[slot] = bytes.toString('latin1', start, this.#at))
  }

  /** @param {number} size @param {boolean} signed @returns {number} */
  #number(size, signed = false) {
    if (size === 8) return this.#number(4, signed) * 2 ** 32 + this.#number(4)
    this.#at += size
    return signed
      ? this.#bytes.readIntBE(this.#at - size, size)
      : this.#bytes.readUIntBE(this.#at - size, size)
  }

  /** @returns {Fields[string]} */
  #value() {
    const tag = this.#bytes.readUInt8(this.#at++)
    if (tag < 0x80 || tag >= 0xe0) return tag < 0x80 ? tag : tag - 0x100
    if (tag >= 0xcc && tag <= 0xd3) return this.#number(1 << (tag & 3), tag >= 0xd0)
    if (tag < 0x90) {
      /** @type {Fields} */
      const fields = {}
      for (let count = tag & 0x0f; count; count--) fields[this.#name()] = this.#value()
      return fields
    }
    const binary = tag >= 0xc4 && tag <= 0xc6
    if (!binary && !(tag >= 0xa0 && tag < 0xc0) && !(tag >= 0xd9 && tag <= 0xdb))
      throw new Error(`the bridge sent a value of the unknown type ${tag}`)
    const size = tag < 0xc0 ? tag & 0x1f : this.#number(1 << (tag - (binary ? 0xc4 : 0xd9)))
    const start = this.#at
    this.#at += size
    return binary ? this.#bytes.subarray(start, this.#at) : this.#bytes.toString('utf8', start, this.#at)
  }
}

module.exports = { encode, Decoder }
