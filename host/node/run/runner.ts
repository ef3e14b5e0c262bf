import type { Writable } from 'node:stream'
import { ignore } from '../errors'
import type { Session } from '../session'
import { type RunOptions, checkRunOptions, copyOf } from './options'
import { Pool } from './pool'
import type { RunResult } from './result'
import { Run, type RunHandle } from './run'

/** The runs of one sandbox. */
export class Runner {
  private readonly pool: Pool
  private readonly active = new Map<Run, Promise<RunResult>>()

  constructor(private readonly session: Session) {
    this.pool = new Pool(session)
  }

  run(options: RunOptions): Promise<RunResult> {
    return this.begin(options, false)[1]
  }

  start(options: RunOptions): RunHandle {
    const [run, result] = this.begin(options, true)
    return {
      result,
      stdin: run.input as Writable,
      resize: size => run.resize(size),
      cancel: signal => run.cancel(signal),
    }
  }

  async close(): Promise<void> {
    for (const run of this.active.keys()) run.kill()
    await Promise.all([...this.active.values()].map(result => result.catch(ignore)))
  }

  private runsOf(signal: unknown): Run[] {
    return [...this.active.keys()].filter(run => run.options.signal === signal)
  }

  // One listener for all the runs of a signal, since Node warns of a leak past ten.
  private readonly abort = ({ target }: Event): void => {
    for (const run of this.runsOf(target)) run.cancel()
  }

  private begin(options: RunOptions, interactive: boolean): [Run, Promise<RunResult>] {
    checkRunOptions(options)
    this.session.checkOpen()
    const { onNetworkRequest = this.session.onNetworkRequest } = options
    const run = new Run(this.session, this.pool, copyOf({ ...options, onNetworkRequest }), interactive)
    const { signal } = options
    signal?.addEventListener('abort', this.abort)
    const result = run.perform().finally(() => {
      this.active.delete(run)
      if (signal && !this.runsOf(signal).length) signal.removeEventListener('abort', this.abort)
    })
    this.active.set(run, result)
    return [run, result]
  }
}
