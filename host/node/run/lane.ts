// A long-lived launcher with its journald. It serves one run at a time, and builds the next run's sandbox
// in between.
import type { Socket } from 'node:net'
import { ignore } from '../errors'
import { TO_EGRESS } from '../roles/crew'
import type { Role } from '../roles/role'
import { encode, encodeAround, frameNamed } from '../wire/codec'

const INPUT_STREAM = 5
const RELEASE = encode('release', {})

/** A view that the drafter has planned, and that no command has yet run in. */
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
    })
  }

  get prepared(): boolean {
    return this.spare !== undefined || this.preparing !== undefined
  }

  /** `request` is a `plan_view` with `ahead`. If that fails, so will the next run, which can say why. */
  prepare(drafter: Role, request: Buffer): void {
    this.release()
    this.preparing = drafter
      .relay(request)
      .then(reply => {
        const plan = frameNamed(reply, 'view_plan')
        this.launcher.tell(encodeAround('prepare_view', plan))
        this.spare = { drafter, runId: plan.text('run_id') }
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

  /** Ends the sandbox that it holds, used or not. */
  release(): void {
    this.spent = false
    this.launcher.tell(RELEASE)
  }

  retire(): void {
    this.input.destroy()
    void this.launcher.stop()
  }
}
