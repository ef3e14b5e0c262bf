// One agent's place of work: the draft that its tools share.
import { randomUUID } from 'node:crypto'
import { isAbsolute, sep } from 'node:path'
import { type Change, type Draft, type Owner, type Sandbox, SandboxError } from 'ycode-sandbox'
import { Queue } from '../../host/node/queue'
import type { PolicyFile } from '../common/policy_file'
import type { Call, Server } from './tools'

export class Desk {
  readonly #sessionId = `mcp-${randomUUID()}`
  readonly #turns = new Queue()

  constructor(
    readonly server: Server,
    readonly sandbox: Sandbox,
    readonly policy: PolicyFile,
    readonly draft: string,
  ) {}

  /** A draft takes one change at a time, and agents call tools in parallel. */
  inTurn<T>(call: Call, work: () => Promise<T>): Promise<T> {
    return this.#turns.add(() => {
      call.signal.throwIfAborted()
      return work()
    })
  }

  /** What makes a run or a write part of the draft, and names its tool call in the journal. */
  into(call: Call): { draft: string; owner: Owner } {
    const toolCallId = String(call.requestId)
      .replace(/[^!-~]/g, '?')
      .slice(0, 128)
    return { draft: this.draft, owner: { sessionId: this.#sessionId, toolCallId } }
  }

  /** Agents copy paths from a command's output. Whether the rest is a path is for the roles to say. */
  inProject(given: string): string {
    const { workspace } = this.sandbox
    const inside = isAbsolute(given) && (given + sep).startsWith(workspace + sep)
    const rest = inside ? given.slice(workspace.length + 1) : given
    return rest.replaceAll(sep, '/').replace(/^(\.\/)+|(?<=.)\/$/g, '') || '.'
  }

  /** Null while it has no changes. */
  async present(): Promise<{ draft: Draft; changes: Change[] } | null> {
    const review = await this.sandbox.review(this.draft).catch((error: unknown) => {
      if (error instanceof SandboxError && error.code === 'no-draft') return null
      throw error
    })
    return review?.changes.length ? review : null
  }
}
