import { SandboxError } from '../errors'
import { FRAME_MAX, Frame, HEADER_BYTES } from './codec'

/** Cuts a byte stream into frames. A frame that spans chunks is joined once, when it is whole. */
export class Splitter {
  private held: Buffer[] = []
  private heldBytes = 0
  private wanted = HEADER_BYTES

  constructor(private readonly take: (frame: Frame) => void) {}

  push(chunk: Buffer): void {
    let bytes = chunk
    if (this.heldBytes) {
      this.held.push(chunk)
      this.heldBytes += chunk.length
      if (this.heldBytes < this.wanted) return
      bytes = Buffer.concat(this.held, this.heldBytes)
    }
    let at = 0
    for (;;) {
      const left = bytes.length - at
      this.wanted = HEADER_BYTES + (left < HEADER_BYTES ? 0 : bytes.readUInt32BE(at))
      if (this.wanted > HEADER_BYTES + FRAME_MAX)
        throw new SandboxError('oversized-frame', 'a frame is too long')
      if (left < this.wanted) break
      this.take(new Frame(bytes.subarray(at, (at += this.wanted))))
    }
    this.heldBytes = bytes.length - at
    this.held = this.heldBytes ? [bytes.subarray(at)] : []
  }
}
