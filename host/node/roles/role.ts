// One role's process, and the requests that it has yet to answer.
import type { ChildProcess } from 'node:child_process'
import type { Socket } from 'node:net'
import { SandboxError, ignore, messageOf } from '../errors'
import { type Frame, type Name, encode, one } from '../wire/codec'
import type { Sent } from '../wire/messages'
import { Splitter } from '../wire/splitter'

/** Sees a frame of a reply as it arrives. True means that it took the frame, which is then not kept. */
export type Tap = (frame: Frame) => boolean

const SHORT_REPLY = 100

interface Pending {
  frames: Frame[]
  tap: Tap | undefined
  resolve: (reply: Frame[]) => void
  reject: (error: SandboxError) => void
}

/** A remedy names the options of `ysb`, which have camelCase names here. */
function reworded(remedy: string): string {
  return remedy.replace(/(?<=(?:with|[Gg]ive) )--(?:allow-held|state-root|workspace)\b/g, option => {
    return `the option ${option.slice(2).replace(/-(.)/, (_, letter: string) => letter.toUpperCase())}`
  })
}

function failureOf(reply: Frame[]): SandboxError {
  const { code, message, remedy } = one(reply, 'failure_frame')
  const failed = reply.filter(frame => frame.name === 'failed_path').map(frame => frame.as('failed_path'))
  const pathsBase64 = failed.some(each => each.pathBase64)
    ? failed.map(each => each.pathBase64 ?? Buffer.from(each.path).toString('base64'))
    : undefined
  return new SandboxError(code, message, {
    remedy: reworded(remedy),
    paths: failed.map(each => each.path),
    pathsBase64,
  })
}

/** A role keeps the event loop alive only while an answer, or its end, is awaited. */
export class Role {
  /** False from the moment that it is known to take no more requests. */
  usable = true
  /** Settles when the process has gone: with the reason, unless it was told to stop. */
  readonly ended: Promise<SandboxError | undefined>

  private readonly pending: Pending[] = []
  private readonly requests: Socket
  private readonly replies: Socket
  private stopping = false
  private lastWords: SandboxError | undefined

  constructor(
    readonly name: string,
    private readonly child: ChildProcess,
  ) {
    this.requests = child.stdin as Socket
    this.replies = child.stdout as Socket
    const splitter = new Splitter(frame => this.take(frame))
    this.replies.on('data', (chunk: Buffer) => {
      try {
        splitter.push(chunk)
      } catch (error) {
        this.lastWords = new SandboxError('malformed-frame', `${name} is out of order: ${messageOf(error)}`)
        this.replies.destroy()
        child.kill('SIGKILL')
      }
    })
    // A broken pipe is the role's end, which is reported below.
    this.requests.on('error', ignore).unref()
    this.replies.on('error', ignore).unref()
    child.unref()
    this.ended = this.watch()
  }

  get streams(): (Socket | null | undefined)[] {
    return this.child.stdio as (Socket | null | undefined)[]
  }

  ask<N extends Name>(name: N, body: Sent[N], tap?: Tap): Promise<Frame[]> {
    return this.relay(encode(name, body), tap)
  }

  /** Sends a frame that is already encoded. */
  relay(frame: Buffer, tap?: Tap): Promise<Frame[]> {
    if (!this.usable) return this.epitaph().then(reason => Promise.reject(reason))
    this.requests.write(frame)
    return new Promise((resolve, reject) => {
      if (this.pending.push({ frames: [], tap, resolve, reject }) === 1) this.replies.ref()
    })
  }

  /** Why it is no longer usable. */
  async epitaph(): Promise<SandboxError> {
    return (await this.ended) ?? this.died('has ended with its journald, or with the sandbox')
  }

  /** Sends a frame that gets no reply. */
  tell(frame: Buffer): void {
    if (this.requests.writable) this.requests.write(frame)
  }

  /** Reads no more replies until `resume`. */
  pause(): void {
    this.replies.pause()
  }

  resume(): void {
    this.replies.resume()
  }

  /** It answers what it has been asked, and exits. */
  async stop(): Promise<void> {
    this.stopping ||= this.usable
    this.usable = false
    this.child.ref()
    if (!this.replies.destroyed) this.replies.ref().resume()
    if (!this.pending.length) this.requests.end()
    await this.ended
  }

  private take(frame: Frame): void {
    const request = this.pending[0]
    if (!request) {
      if (frame.name === 'failure_frame') this.lastWords = failureOf([frame])
    } else if (frame.name === 'done' || frame.name === 'failure_frame') {
      const failure = frame.name === 'done' ? undefined : failureOf([...request.frames, frame])
      this.pending.shift()
      if (!this.pending.length) {
        if (this.usable) this.replies.unref()
        else this.requests.end()
      }
      // It has lost its journald, and is of no more use.
      if (failure?.code === 'role-died') void this.stop()
      if (failure) request.reject(failure)
      else request.resolve(request.frames)
    } else if (!request.tap?.(frame)) {
      // A long reply is decoded as it arrives, so that its end does not hold up the event loop.
      if (request.frames.push(frame) > SHORT_REPLY) frame.as(frame.name)
    }
  }

  private died(how: string): SandboxError {
    return new SandboxError('role-died', `${this.name} ${how}`, { remedy: 'Try again; it is started anew.' })
  }

  private async watch(): Promise<SandboxError | undefined> {
    const exit = new Promise<SandboxError>(resolve => {
      this.child.on('error', error => {
        resolve(new SandboxError('component', `${this.name} could not be executed: ${error.message}`))
      })
      this.child.on('exit', (code, signal) => {
        this.usable = false
        this.replies.resume()
        resolve(this.died(signal ? `was killed by ${signal}` : `exited with code ${String(code)}`))
      })
    })
    // Its last replies may still be in the pipe when it exits.
    await new Promise(resolve => this.replies.on('close', resolve))
    this.usable = false
    this.child.ref()
    this.requests.destroy()
    const death = await exit
    const reason = this.lastWords ?? death
    for (const request of this.pending.splice(0)) request.reject(reason)
    return this.stopping ? undefined : reason
  }
}
