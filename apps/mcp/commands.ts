import type { OutputListener, RunResult } from 'ycode-sandbox'
import { z } from 'zod'
import { shown } from '../common/text'
import { firstOf, headAndTail } from './bounds'
import { changeLines, totals } from './changes'
import type { Desk } from './desk'
import { denialLine } from './refusals'
import { type Call, type Tool, reply, tool } from './tools'

const STREAM_CHARACTERS = 16_000
const PROGRESS_MS = 1000

/** Tells a client that asked for it how long the call has taken, and the command's last line. */
function reportProgress(call: Call): { listen?: OutputListener; stop: () => void } {
  const progressToken = call._meta?.progressToken
  if (progressToken === undefined) return { stop: () => undefined }
  let progress = 0
  let latest: Buffer | undefined
  const timer = setInterval(() => {
    const message = shown(
      latest
        ?.subarray(-200)
        .toString()
        .trimEnd()
        .split(/[\r\n]/)
        .at(-1) ?? '',
    )
    const params = { progressToken, progress: ++progress, message }
    call.sendNotification({ method: 'notifications/progress', params }).catch(() => undefined)
  }, PROGRESS_MS)
  return { listen: chunk => void (latest = chunk), stop: () => clearInterval(timer) }
}

function ending(run: RunResult): string {
  if (!run.timedOut) return `Exit code ${run.exitCode}.${run.problem ? ` ${shown(run.problem)}` : ''}`
  return `It timed out after ${Math.round(run.durationMs / 1000)} s. Split the work, or ask the user to raise limits.timeoutMs.`
}

function describe(run: RunResult): string {
  const parts = [
    ending(run),
    ...firstOf(run.denials.map(denialLine), 10),
    ...firstOf(run.notes.map(shown), 10),
  ]
  for (const name of ['stdout', 'stderr'] as const)
    if (run[name]) parts.push(`--- ${name}`, headAndTail(run[name].trimEnd(), STREAM_CHARACTERS))
  if (run.changes.length) parts.push(`--- ${totals(run.changes)}`, ...changeLines(run.changes, 20))
  return parts.join('\n')
}

export function commandTools(desk: Desk): Tool[] {
  return [
    tool('execute_command', {
      description:
        `Runs a ${process.platform === 'win32' ? 'cmd.exe' : '/bin/sh'} command line in your draft of the project. ` +
        'Changes to project files last. Nothing else does: not background processes, /tmp, HOME or variables. ' +
        'Stdin is empty, and of long output only the head and the tail come back.',
      input: {
        command: z.string().min(1),
        cwd: z.string().optional().describe("A directory in the project; by default the project's root"),
      },
      annotations: { destructiveHint: false },
      async serve({ command, cwd }, call) {
        const { listen, stop } = reportProgress(call)
        const options = {
          command,
          cwd,
          signal: call.signal,
          onStdout: listen,
          onStderr: listen,
          ...desk.into(call),
        }
        const run = await desk.inTurn(call, () => desk.sandbox.run(options)).finally(stop)
        return reply(describe(run), run.exitCode !== 0)
      },
    }),
  ]
}
