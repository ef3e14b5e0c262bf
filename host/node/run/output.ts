// Hands a command's output to the caller's listeners.
import { types } from 'node:util'
import type { Role, Tap } from '../roles/role'
import type { OutputListener, RunOptions } from './options'

const NO_BYTES: Buffer = Buffer.alloc(0)

/** How many bytes at the end are the start of a UTF-8 character whose rest has yet to come. */
function unfinished(bytes: Buffer): number {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const leadingOnes = Math.clz32(~bytes.readUInt8(bytes.length - back) << 24)
    if (leadingOnes !== 1) return leadingOnes > back && leadingOnes <= 4 ? back : 0
  }
  return 0
}

interface Stream {
  listener: OutputListener | undefined
  held: Buffer
}

export class Output {
  private readonly stdout: Stream
  private readonly stderr: Stream
  private launcher: Role | undefined
  private unsettled = 0
  private patient = true
  private deadline: NodeJS.Timeout | undefined
  private onSettled: (() => void) | undefined

  constructor(
    options: RunOptions,
    private readonly fail: (error: unknown) => void,
  ) {
    this.stdout = { listener: options.onStdout, held: NO_BYTES }
    this.stderr = { listener: options.onStderr, held: NO_BYTES }
  }

  /** Until `detach`, the launcher is paused while a listener's promise is pending. */
  attach(launcher: Role, timeoutMs: number): Tap {
    this.launcher = launcher
    this.deadline = this.deadline?.refresh() ?? setTimeout(() => this.stopWaiting(), timeoutMs)
    return frame => {
      if (frame.name !== 'run_output') return false
      const { errors, data } = frame.as('run_output')
      const stream = errors ? this.stderr : this.stdout
      const bytes = stream.held.length ? Buffer.concat([stream.held, data]) : data
      const whole = bytes.length - unfinished(bytes)
      stream.held = bytes.subarray(whole)
      this.deliver(stream, bytes.subarray(0, whole))
      return true
    }
  }

  detach(): void {
    this.launcher?.resume()
    this.launcher = undefined
  }

  /** A listener that never settles must not hold up a run that is cancelled, or past its time. */
  stopWaiting(): void {
    clearTimeout(this.deadline)
    this.patient = false
    this.carryOn()
  }

  async end(): Promise<void> {
    for (const stream of [this.stdout, this.stderr]) this.deliver(stream, stream.held)
    if (this.unsettled && this.patient) await new Promise<void>(resolve => (this.onSettled = resolve))
  }

  private carryOn(): void {
    this.launcher?.resume()
    this.onSettled?.()
  }

  private deliver(stream: Stream, bytes: Buffer): void {
    const fail = (error: unknown): void => {
      stream.listener = undefined
      this.fail(error)
    }
    try {
      const answer = bytes.length ? stream.listener?.call(undefined, bytes) : undefined
      if (!types.isPromise(answer)) return
      this.unsettled++
      if (this.patient) this.launcher?.pause()
      void answer.catch(fail).then(() => {
        if (!--this.unsettled) this.carryOn()
      })
    } catch (error) {
      fail(error)
    }
  }
}
