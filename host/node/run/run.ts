// The fixed relay of one run: drafter, launcher, drafter.
import { constants } from 'node:os'
import type { Writable } from 'node:stream'
import * as is from '../checks'
import { SandboxError, closedError, hasCode } from '../errors'
import type { PolicyInForce } from '../policy'
import type { Role } from '../roles/role'
import type { Session } from '../session'
import type { Denial } from '../types'
import { type Frame, encode, frameNamed, one } from '../wire/codec'
import type { Received, Sent } from '../wire/messages'
import { Bridge } from './bridge'
import { Input } from './input'
import { Lane, abandon } from './lane'
import { Network } from './network'
import { type RunOptions, type TerminalSize, checkSize, directoryOf, planOf } from './options'
import { Output } from './output'
import type { Pool } from './pool'
import { type RunResult, resultOf } from './result'
import { seal } from './seal'

export interface RunHandle {
  readonly result: Promise<RunResult>
  readonly stdin: Writable
  resize(size: TerminalSize): void
  /** Signals the command. The run is killed two seconds later, or at a second call. */
  cancel(signal?: NodeJS.Signals): void
}

type BeforeLaunch = (plan: Frame) => Promise<void>

interface Planned {
  drafter: Role
  plan: Frame
  runId: string
}

const checkSignal = is.rule(
  "a signal's name",
  name => is.isText(name) && Object.hasOwn(constants.signals, name),
)

/** @internal */
export class Run {
  readonly input: Input | undefined
  private readonly output: Output | undefined
  /** Whether a sandbox that was built ahead will do. One that proves stale has already read the input. */
  private readonly ordinary: boolean
  /** Set while the command runs. */
  private launcher: Role | undefined
  private size: TerminalSize | undefined
  private launched = false
  private refusedHosts: Denial[] = []
  private cancelled = false
  /** What the caller's own listener or stream threw. */
  private fault: { error: unknown } | undefined

  constructor(
    private readonly session: Session,
    private readonly pool: Pool,
    readonly options: RunOptions,
    interactive: boolean,
  ) {
    const { fail } = this
    if (interactive || options.stdin !== undefined) this.input = new Input().on('error', fail)
    if (options.stdin !== undefined) this.input?.feed(options.stdin)
    if (options.onStdout ?? options.onStderr) this.output = new Output(options, fail)
    this.ordinary = !this.input && !options.bridge && !options.pty && !options.allowRead && !options.runtimes
  }

  private readonly fail = (error: unknown): void => {
    if (!this.fault) this.kill()
    this.fault ??= { error }
  }

  cancel(signal: NodeJS.Signals = 'SIGTERM'): void {
    checkSignal(signal, 'signal')
    this.cancelled = true
    this.output?.stopWaiting()
    this.launcher?.tell(encode('cancel_run', { signal: constants.signals[signal] }))
  }

  kill(): void {
    this.cancel()
    this.cancel()
  }

  resize(size: TerminalSize): void {
    checkSize(size, 'size')
    this.size = { ...size }
    if (this.options.pty) this.launcher?.tell(encode('resize_run', size))
  }

  async perform(): Promise<RunResult> {
    const { signal, owner } = this.options
    this.cancelled ||= signal?.aborted === true
    try {
      const result = await this.relay()
      const { runId, exitCode, denials, draft } = result
      if (draft) {
        if (!draft.info.named) this.session.keeper.add(draft.id)
        this.session.notify('draft', { id: draft.id })
      }
      this.session.notify('run', { runId, exitCode, denials, draft: draft?.id ?? null, owner })
      if (this.fault) throw this.fault.error
      return result
    } finally {
      this.input?.finish()
      this.output?.stopWaiting()
    }
  }

  private checkWanted(): void {
    if (!this.cancelled) return
    if (this.fault) throw this.fault.error
    if (this.session.closed) throw closedError()
    const cause: unknown = this.options.signal?.reason
    throw new SandboxError('cancelled', 'the run was cancelled before it started', { cause })
  }

  private async relay(): Promise<RunResult> {
    const { session, options } = this
    const policy = await session.present()
    const { workspace } = session.places
    const directory = options.cwd ? await directoryOf(workspace, options) : workspace
    const request = planOf(options, policy, directory)
    request.hasInput = this.input !== undefined
    this.checkWanted()
    session.notify('progress', { phase: 'surveying', owner: options.owner })

    // The drafter, and then the lane, may have died while they were idle, and unnoticed.
    for (let retries = 2; ; retries--) {
      try {
        const result = await (options.bridge
          ? this.onOwnLane(policy, request)
          : this.onSharedLane(policy, request))
        if (this.output) await this.output.end()
        return result
      } catch (error) {
        if (this.launched || !retries || !hasCode(error, 'role-died')) throw error
      }
    }
  }

  private async onSharedLane(policy: PolicyInForce, request: Sent['plan_view']): Promise<RunResult> {
    const lane = await this.pool.take(this.ordinary)
    try {
      return await this.onLane(lane, policy, request)
    } finally {
      this.pool.give(lane)
    }
  }

  private async onOwnLane(policy: PolicyInForce, request: Sent['plan_view']): Promise<RunResult> {
    const { launcher, reader } = await this.session.crew.startBridgedLane()
    const lane = new Lane(launcher)
    const bridge = new Bridge(this.session, reader)
    let denials: Denial[] = []
    try {
      const result = await this.onLane(lane, policy, request, plan => bridge.open(plan, policy))
      denials = result.denials
      return result
    } finally {
      lane.retire()
      denials.push(...(await bridge.close()))
    }
  }

  private async onLane(
    lane: Lane,
    policy: PolicyInForce,
    request: Sent['plan_view'],
    before?: BeforeLaunch,
  ): Promise<RunResult> {
    const [{ drafter }, ended] = await this.execute(lane, policy, request, before)
    this.input?.finish()
    lane.spent = true
    const keepView = lane.keepsView(drafter, ended)
    const sealed = seal(this.session, drafter, ended, keepView)
    if (this.ordinary) this.pool.expect(drafter, request)
    this.session.notify('progress', { phase: 'sealing', runId: ended.runId, owner: this.options.owner })
    const result = resultOf(this.session, policy, ended, await sealed)
    result.denials.push(...this.refusedHosts)
    return result
  }

  private async execute(
    lane: Lane,
    policy: PolicyInForce,
    request: Sent['plan_view'],
    before?: BeforeLaunch,
  ): Promise<[Planned, Received['run_result']]> {
    if (lane.preparing) await lane.preparing
    if (lane.spent) lane.release()
    if (!this.ordinary) lane.dropSpare()
    for (let again = true; ; again = false) {
      const planned = await this.plan(lane, request)
      try {
        if (before) await before(planned.plan)
        const launch = (): Promise<Received['run_result']> =>
          this.launch(lane, planned, request.timeoutMs ?? 0)
        const wanted = this.wantsNetwork(policy)
        return [planned, await (wanted ? this.withNetwork(lane, planned, policy, launch) : launch())]
      } catch (error) {
        const stale = hasCode(error, 'stale-view')
        if (stale || (this.cancelled && !this.launched)) lane.release()
        else lane.retire()
        await abandon(planned.drafter, planned.runId)
        if (!stale || !again) throw error
      }
    }
  }

  private async plan(lane: Lane, request: Sent['plan_view']): Promise<Planned> {
    const drafter = await this.session.drafter.get()
    const spare = lane.takeSpare(drafter)
    let taken = false
    try {
      // The check is made while the drafter works.
      const asked = drafter.ask('plan_view', { ...request, spare })
      const [reply, verdict] = await Promise.allSettled([asked, this.session.installation.verify()])
      if (reply.status === 'rejected') throw reply.reason
      const plan = frameNamed(reply.value, 'view_plan')
      const runId = plan.text('run_id')
      if (verdict.status === 'rejected') {
        await abandon(drafter, runId)
        throw verdict.reason
      }
      taken = runId === spare
      return { drafter, plan, runId }
    } catch (error) {
      if (spare) void abandon(drafter, spare)
      throw error
    } finally {
      if (spare && !taken) lane.release()
    }
  }

  // The plan says so too, but is not decoded for a run that has none.
  private wantsNetwork({ network }: PolicyInForce): boolean {
    const { allowHosts = [], publish = [], onNetworkRequest } = this.options
    return network.allowed.length + allowHosts.length + publish.length > 0 || onNetworkRequest !== undefined
  }

  private async withNetwork(
    lane: Lane,
    planned: Planned,
    policy: PolicyInForce,
    launch: () => Promise<Received['run_result']>,
  ): Promise<Received['run_result']> {
    const { session, options, fail } = this
    const network = await Network.open(session, lane, planned.plan, policy, options.onNetworkRequest, fail)
    const ended = await launch().finally(async () => (this.refusedHosts = await network.close()))
    return { ...ended, auditFailed: ended.auditFailed || network.failed }
  }

  private async launch(
    lane: Lane,
    { plan, runId }: Planned,
    timeoutMs: number,
  ): Promise<Received['run_result']> {
    this.checkWanted()
    const { launcher } = lane
    if (!launcher.usable) throw await launcher.epitaph()
    const reply = launcher.relay(plan.bytes, this.output?.attach(launcher, timeoutMs))
    this.launcher = launcher
    this.launched = true
    this.input?.connect(lane.input)
    if (this.size) this.resize(this.size)
    this.session.notify('progress', { phase: 'running', runId, owner: this.options.owner })
    try {
      return one(await reply, 'run_result')
    } finally {
      this.launcher = undefined
      this.output?.detach()
    }
  }
}
