import type { Socket } from 'node:net'
import { Readable, Writable } from 'node:stream'
import { isData, wrong } from '../checks'
import { encode } from '../wire/codec'
import type { RunOptions } from './options'

const PIECE_BYTES = 64 * 1024
const LAST = encode('run_input', { last: true })

/** A command's stdin. Writes wait until the run has a lane, and are dropped once it is over. */
export class Input extends Writable {
  private lane: Socket | undefined
  private over = false
  private waiting: (() => void) | undefined
  private release: (() => void) | undefined

  /** A source that fails destroys this stream, since the command must not take that for the end. */
  feed(source: NonNullable<RunOptions['stdin']>): void {
    if (isData(source)) return void this.end(source)
    const stream = source instanceof Readable ? source : Readable.from(source, { objectMode: false })
    const fail = (error: Error): void => void this.destroy(error)
    const closed = (): void => {
      if (!stream.readableEnded) fail(stream.errored ?? new Error('options.stdin was closed before its end'))
    }
    if (stream.destroyed) closed()
    stream.on('error', fail).on('close', closed).pipe(this)
    // The caller's own stream stays open, as it may be process.stdin.
    this.release = () => {
      stream.unpipe(this).off('close', closed)
      if (stream === source) stream.off('error', fail)
      else stream.destroy()
    }
  }

  connect(lane: Socket): void {
    this.lane = lane
    this.wake()
  }

  /** The launcher reads up to the last frame before it serves another run. */
  finish(): void {
    if (!this.over) this.lane?.write(LAST)
    this.over = true
    this.release?.()
    this.wake()
  }

  /** Node would throw at a piped stream's object, where nobody can catch it. */
  override write(chunk: unknown, ...rest: unknown[]): boolean {
    if (isData(chunk)) return super.write(chunk, ...(rest as []))
    this.destroy(wrong('each chunk of stdin', 'a string or a Buffer', chunk))
    return false
  }

  override _write(chunk: Buffer, encoding: BufferEncoding, done: () => void): void {
    if (this.over || !chunk.length) return done()
    if (!this.lane) return void (this.waiting = () => this._write(chunk, encoding, done))
    const frame = encode('run_input', { data: chunk.subarray(0, PIECE_BYTES) })
    this.lane.write(frame, () => this._write(chunk.subarray(PIECE_BYTES), encoding, done))
  }

  override _final(done: () => void): void {
    if (!this.lane && !this.over) return void (this.waiting = () => this._final(done))
    this.finish()
    done()
  }

  private wake(): void {
    const waiting = this.waiting
    this.waiting = undefined
    waiting?.()
  }
}
