// A long-lived launcher with its journald. It serves one run at a time, and builds the next run's sandbox
// in between.
import type { Socket } from 'node:net'
import { ignore } from '../errors'
import { TO_EGRESS } from '../roles/crew'
import type { Role } from '../roles/role'
import { encode, encodeAround, frameNamed, one } from '../wire/codec'
import type { Received, Sent } from '../wire/messages'

const INPUT_STREAM = 5
const RELEASE = encode('release', {})
const PASS_VIEW = encode('pass_view', {})
// A shorter run looked up too few names to pay for a view that proves stale.
const WORTH_KEEPING_MS = 8

/** A run without a command, which the drafter holds a draft for. */
interface Spare {
  drafter: Role
  runId: string
}

/** Ends a planned run that has no result, and removes whatever it wrote. */
export function abandon(drafter: Role, runId: string): Promise<unknown> {
  return drafter.ask('abandon_run', { runId }).catch(ignore)
}

export class Lane {
  readonly input: Socket
  private spare: Spare | undefined
  /** The last run, if the next may inherit its view. */
  private finished: Spare | undefined
  /** Its view has served earlier runs, and still knows the names that they looked up. */
  warm = false
  /** What it holds is of no use to the next run: the sandbox of one that is over, or the beginnings of one,
   * made from the host's mounts as they were some time ago. */
  spent = false
  /** Set while the drafter plans its spare. */
  preparing: Promise<void> | undefined

  constructor(readonly launcher: Role) {
    this.input = launcher.streams[INPUT_STREAM] as Socket
    this.input.on('error', ignore).unref()
    launcher.streams[TO_EGRESS]?.on('error', ignore).unref()
    void launcher.ended.then(async () => {
      launcher.streams[TO_EGRESS]?.destroy()
      this.input.destroy()
      await this.preparing
      this.dropSpare()
      this.dropFinished()
    })
  }

  get prepared(): boolean {
    return this.spare !== undefined || this.preparing !== undefined
  }

  get hasViewToPass(): boolean {
    return this.finished !== undefined
  }

  /** Whether the drafter should keep this run's view, in case it changed nothing. */
  keepsView(drafter: Role, { runId, leftView, durationMs }: Received['run_result']): boolean {
    if (leftView && (this.warm || durationMs >= WORTH_KEEPING_MS)) this.finished = { drafter, runId }
    return this.finished !== undefined
  }

  /** Plans a view like that of `request`. If that fails, so will the next run, which can say why. */
  prepare(drafter: Role, request: Sent['plan_view']): void {
    const spare = this.finished?.drafter === drafter ? this.finished.runId : undefined
    if (spare) this.finished = undefined
    this.release(spare ? PASS_VIEW : RELEASE)
    this.preparing = drafter
      .relay(encode('plan_view', { ...request, argv: [], spare, ahead: true }))
      .then(reply => {
        const plan = frameNamed(reply, 'view_plan')
        this.launcher.tell(encodeAround('prepare_view', plan))
        this.spare = { drafter, runId: plan.text('run_id') }
        this.warm = spare !== undefined && one([plan], 'view_plan').inherits
      })
      .catch(() => void (this.spent = true))
      .finally(() => (this.preparing = undefined))
  }

  /** The id of its spare, if this drafter planned it. The caller then has to use it or `release`. */
  takeSpare(drafter: Role): string | undefined {
    if (this.spare?.drafter !== drafter) this.dropSpare()
    const runId = this.spare?.runId
    this.spare = undefined
    return runId
  }

  dropSpare(): void {
    if (!this.spare) return
    this.release()
    void abandon(this.spare.drafter, this.spare.runId)
    this.spare = undefined
  }

  private dropFinished(): void {
    if (this.finished) void abandon(this.finished.drafter, this.finished.runId)
    this.finished = undefined
  }

  /** Ends the sandbox that it holds, used or not. */
  release(how = RELEASE): void {
    this.spent = this.warm = false
    this.launcher.tell(how)
    this.dropFinished()
  }

  retire(): void {
    this.input.destroy()
    void this.launcher.stop()
  }
}
