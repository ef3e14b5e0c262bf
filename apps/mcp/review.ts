// The agent can look at its draft and ask. The answer comes from the client, never from a tool's arguments.
import type { CallToolResult, ElicitRequestFormParams } from '@modelcontextprotocol/sdk/types.js'
import { type Change, type Draft, SandboxError } from 'ycode-sandbox'
import { z } from 'zod'
import { shown } from '../common/text'
import { firstOf, headAndTail } from './bounds'
import { changeLines, totals } from './changes'
import type { Desk } from './desk'
import { type Call, type Tool, reply, tool } from './tools'

const NO_CHANGES = 'The draft has no changes.'
const BARRED =
  'The user was not asked, since their policy lets nobody commit these. Use revert_paths on them first.'
const PATIENCE_MS = 24 * 3600 * 1000

function quoted(word: string): string {
  if (/^[\w./:@-]+$/.test(word)) return word
  return shown(process.platform === 'win32' ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`)
}

function places({ sandbox, policy }: Desk): string {
  const where = `--workspace ${quoted(sandbox.workspace)} --state-root ${quoted(sandbox.stateRoot)}`
  return policy.named ? `${where} --policy ${quoted(policy.path)}` : where
}

function howToReview(desk: Desk, { id, revision }: Draft): string {
  return [
    'Nothing was committed: this client cannot ask the user. Tell them that your work is ready, and to run:',
    `  ysb diff ${id} ${places(desk)}`,
    `  ysb commit ${id} --revision ${revision} ${places(desk)}`,
    `or to review it in a browser with: ysb-centre ${places(desk)}`,
    'Those commands are for the user. They do not work through execute_command.',
  ].join('\n')
}

function question(desk: Desk, draft: Draft, changes: Change[], summary?: string): ElicitRequestFormParams {
  const lines = [
    `Commit ${totals(changes)} to ${shown(desk.sandbox.workspace)}?`,
    '',
    ...changeLines(changes, 40),
    '',
  ]
  if (summary) lines.push(`The agent says: "${shown(summary)}"`)
  lines.push(`To read the patch: ysb diff ${draft.id} ${places(desk)}`)
  const commit = { type: 'boolean', title: 'Commit these changes', default: false } as const
  const title = 'Also the held paths, which can make your own tools run code later'
  const properties = { commit, ...(draft.info.held ? { allowHeld: { ...commit, title } } : {}) }
  return { message: lines.join('\n'), requestedSchema: { type: 'object', properties, required: ['commit'] } }
}

// A merge changes only the draft, and its result needs an approval of its own.
async function afterConflict(draft: Draft): Promise<string> {
  const overlaps = (await draft.merge()).items.filter(item => item.result === 'conflict')
  const start = 'Nothing was committed: the user has changed the same files meanwhile.'
  if (!overlaps.length)
    return `${start} Their edits are now merged into your draft. Test again, then call request_commit.`
  const paths = firstOf(
    overlaps.map(item => `  ${shown(item.path)}: ${shown(item.reason)}`),
    20,
  )
  const next =
    'Use revert_paths on these to see their version, make your change again, then call request_commit.'
  return [`${start} These could not be merged:`, ...paths, next].join('\n')
}

async function requestCommit(desk: Desk, call: Call, summary?: string): Promise<CallToolResult> {
  const { server } = desk
  const review = await desk.inTurn(call, () => desk.present())
  if (!review) return reply(NO_CHANGES)
  const { draft, changes } = review
  const barred = changes.filter(change => change.hidden || change.denied)
  if (barred.length) return reply([BARRED, ...changeLines(barred, 20)].join('\n'), true)
  if (!server.getClientCapabilities()?.elicitation?.form) return reply(howToReview(desk, draft))
  const asked = question(desk, draft, changes, summary)
  const options = { signal: call.signal, timeout: PATIENCE_MS, relatedRequestId: call.requestId }
  const { action, content } = await server.elicitInput(asked, options)
  if (action !== 'accept' || content?.commit !== true)
    return reply(
      'The user did not approve, and the draft is kept. Ask what they want changed before you ask again.',
    )
  return desk.inTurn(call, async () => {
    await desk.policy.follow()
    try {
      const { transaction } = await draft.commit({ allowHeld: content.allowHeld === true })
      return reply(`Committed as transaction ${transaction}. The user can take it back with \`ysb undo\`.`)
    } catch (error) {
      if (!(error instanceof SandboxError) || error.code !== 'conflict') throw error
      return reply(await afterConflict(draft), true)
    }
  })
}

export function reviewTools(desk: Desk): Tool[] {
  return [
    tool('list_changes', {
      description: "Lists how your draft differs from the user's project.",
      input: { diff: z.boolean().optional().describe('Also show the patch') },
      annotations: { readOnlyHint: true, openWorldHint: false },
      async serve({ diff }) {
        const review = await desk.present()
        if (!review) return NO_CHANGES
        const { draft, changes } = review
        const patch = diff ? ['', headAndTail(await draft.diff({ briefBinary: true }), 48_000)] : []
        return [totals(changes), ...changeLines(changes, 200), ...patch].join('\n')
      },
    }),
    tool('revert_paths', {
      description:
        "Drops your changes to these files or directories, so that you see the user's version again.",
      input: { paths: z.array(z.string().min(1)).min(1) },
      annotations: { openWorldHint: false },
      serve: ({ paths }, call) =>
        desk.inTurn(call, async () => {
          const only = paths.map(path => desk.inProject(path))
          const left = await (await desk.present())?.draft.drop({ only })
          return left?.info.changes
            ? `Reverted. The draft still has ${totals(await left.changes())}.`
            : NO_CHANGES
        }),
    }),
    tool('request_commit', {
      description: 'Asks the user to review your draft and apply it to their project. Only they can approve.',
      input: {
        summary: z.string().max(500).optional().describe('What you changed and why, in a sentence or two'),
      },
      annotations: { openWorldHint: false },
      serve: ({ summary }, call) => requestCommit(desk, call, summary),
    }),
  ]
}
