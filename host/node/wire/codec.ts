// Messages as objects, in the shape of `ysb --json`: camelCase names, every field present, ISO times.
import { Decoder, Encoder } from '@msgpack/msgpack'
import { SandboxError } from '../errors'
import type { Field } from './field'
import { type Received, type Sent, tables } from './messages'

export type Name = keyof Received
type Fields = Record<string, unknown>

export const HEADER_BYTES = 4
export const FRAME_MAX = 16 << 20
const NANOSECONDS_PER_MS = 1e6
// MessagePack's marker of a map of 16 fields or more, which two bytes of count follow.
const LONG_MAP = 0xde
const NO_BYTES = Buffer.alloc(0)
const NO_HEADER = Buffer.alloc(HEADER_BYTES)

const encoder = new Encoder()
const decoder = new Decoder()

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
}

// A role closes the channel over a value past its bound, which would end every other request on it.
function bounded(field: Field, value: string | Uint8Array): string | Uint8Array {
  if (value.length * 3 > field.bound && Buffer.byteLength(value) > field.bound)
    throw new SandboxError('usage', `${field.name} is longer than ${field.bound} bytes`)
  if (field.kind !== 'bytes' && (typeof value === 'string' ? value.includes('\0') : value.includes(0)))
    throw new SandboxError('usage', `${field.name} holds a NUL character`)
  return value
}

function packValue(field: Field, value: unknown): unknown {
  switch (field.kind) {
    case 'text':
    case 'bytes':
      return bounded(field, value as string | Uint8Array)
    case 'texts':
      for (const text of value as (string | Uint8Array)[]) bounded(field, text)
      return value
    case 'uint':
      if ((value as number) > field.bound)
        throw new SandboxError('usage', `${field.name} is more than ${field.bound}`)
      return value
    case 'struct':
      return pack(field.detail as Name, value as Fields)
    default:
      return value
  }
}

function pack(name: Name, body: Fields): Fields {
  const packed: Fields = {}
  for (const field of tables[name]) {
    const value = body[field.name]
    if (value && field.kind !== 'time') packed[field.wire] = packValue(field, value)
  }
  return packed
}

function framed(...pieces: Uint8Array[]): Buffer {
  const frame = Buffer.concat([NO_HEADER, ...pieces])
  if (frame.length > HEADER_BYTES + FRAME_MAX)
    throw new SandboxError('oversized-frame', `the request is larger than ${FRAME_MAX} bytes`)
  frame.writeUInt32BE(frame.length - HEADER_BYTES)
  return frame
}

/** A whole frame. No request has a time in it. */
export function encode<N extends Name>(name: N, body: Sent[N]): Buffer {
  return framed(encoder.encodeSharedRef([name, pack(name, body)]))
}

/** A message whose only field is a received one, byte for byte. */
export function encodeAround(name: Name, frame: Frame): Buffer {
  const endingInNil = encoder.encodeSharedRef([name, { [tables[name][0]?.wire ?? '']: null }])
  return framed(endingInNil.subarray(0, -1), frame.body)
}

/** One field of a received message, as a message of its own, with its 64-bit numbers whole. */
export function encodeMember(name: Name, frame: Frame, field: string): Buffer {
  const exactly = { useBigInt64: true }
  const fields = new Decoder(exactly).decode(frame.body) as Fields
  return framed(new Encoder(exactly).encodeSharedRef([name, fields[field] ?? {}]))
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : asBuffer(value as Uint8Array).toString()
}

function unpackValue(field: Field, value: unknown): unknown {
  switch (field.kind) {
    case 'bool':
      return value ?? false
    case 'uint':
    case 'int':
      return value ?? 0
    case 'time':
      return value ? new Date((value as number) / NANOSECONDS_PER_MS).toISOString() : null
    case 'enum':
      return value ?? field.detail
    case 'text':
      return textOf(value ?? '')
    case 'bytes':
      return value ? asBuffer(value as Uint8Array) : NO_BYTES
    case 'texts':
      return value ? (value as unknown[]).map(textOf) : []
    case 'struct':
      return unpack(field.detail as Name, (value ?? {}) as Fields)
  }
}

interface Layout {
  /** Every member at its default, in the table's order. Copying it is much quicker than adding each. */
  blank: Fields
  /** Those whose default is an array or an object, of which each message needs its own. */
  nested: Field[]
  byWire: Map<string, Field>
}

const layouts = new Map<Name, Layout>()

function layoutOf(name: Name): Layout {
  const fields = tables[name]
  const layout = {
    blank: Object.fromEntries(fields.map(field => [field.name, unpackValue(field, undefined)])),
    nested: fields.filter(field => field.kind === 'texts' || field.kind === 'struct'),
    byWire: new Map(fields.map(field => [field.wire, field])),
  }
  layouts.set(name, layout)
  return layout
}

function unpack(name: Name, packed: Fields): Fields {
  const { blank, nested, byWire } = layouts.get(name) ?? layoutOf(name)
  const body = { ...blank }
  for (const field of nested) if (!(field.wire in packed)) body[field.name] = unpackValue(field, undefined)
  for (const wire in packed) {
    const field = byWire.get(wire)
    if (!field) continue
    const value = packed[wire]
    body[field.name] = unpackValue(field, value)
    if (field.kind === 'text' && value instanceof Uint8Array)
      body[`${field.name}Base64`] = asBuffer(value).toString('base64')
  }
  return body
}

/** A received frame. It is decoded only when asked, since some are just passed on. */
export class Frame {
  readonly name: Name
  private decoded: Fields | undefined

  constructor(readonly bytes: Buffer) {
    // After the array's marker comes the name, as a string short enough to have its length in one byte.
    const start = HEADER_BYTES + 2
    this.name = bytes.toString('latin1', start, start + (bytes.readUInt8(start - 1) & 0x1f)) as Name
  }

  /** The encoded map of its fields. */
  get body(): Buffer {
    return this.bytes.subarray(HEADER_BYTES + 2 + this.name.length)
  }

  as<N extends Name>(name: N): Received[N] {
    if (this.name !== name) throw new SandboxError('malformed-frame', `expected ${name}, not ${this.name}`)
    return (this.decoded ??= unpack(name, decoder.decode(this.body) as Fields)) as Received[N]
  }

  /** One text field, without decoding those after it. */
  text(wire: string): string {
    const { body } = this
    const pairs = body.subarray(body[0] === LONG_MAP ? 3 : 1)
    let at = 0
    let found = false
    for (const item of decoder.decodeMulti(pairs)) {
      if (found) return textOf(item)
      found = at++ % 2 === 0 && item === wire
    }
    return ''
  }
}

/** The frames of a reply that have this name. */
export function all<N extends Name>(reply: readonly Frame[], name: N): Received[N][] {
  return reply.filter(frame => frame.name === name).map(frame => frame.as(name))
}

export function frameNamed(reply: readonly Frame[], name: Name): Frame {
  const frame = reply.find(each => each.name === name)
  if (!frame) throw new SandboxError('malformed-frame', `a reply has no ${name}`)
  return frame
}

export function one<N extends Name>(reply: readonly Frame[], name: N): Received[N] {
  return frameNamed(reply, name).as(name)
}

export function boundOf<N extends Name>(name: N, member: keyof Received[N]): number {
  return tables[name].find(field => field.name === member)?.bound ?? 0
}
