// The library's remedies are for a person with a terminal. An agent needs to know what it can do itself.
import type { Denial, ErrorCode, SandboxError } from 'ycode-sandbox'
import { shown } from '../common/text'
import { firstOf } from './bounds'

const ONLY_THE_USER = 'Only the user can change that. Go on without it, or tell them what you need and why.'

const NEXT_STEPS: Partial<Record<ErrorCode, string>> = {
  hidden: `It is kept from you on purpose, in commands too. ${ONLY_THE_USER}`,
  limit: `That is a limit of the user's policy. Do less at once, or ask them to raise it.`,
  policy: "The user's policy file is broken, and nothing works until they mend it. Tell them.",
  busy: 'The user or another agent is working in this draft. Try again in a moment.',
  ENOENT: 'Use list_directory to find the right path.',
  EISDIR: "Give a file's path. list_directory shows what is in a directory.",
  'not-found': 'list_changes has the paths that you have changed.',
  workspace: 'Check cwd, if you gave one. Otherwise tell the user.',
  'no-match': 'Read the file again, and copy oldText from it exactly.',
  'several-matches': 'Add the lines around it to oldText, or set replaceAll.',
  held: 'The user has to approve those paths explicitly. Explain them and ask again, or use revert_paths on them.',
  'stale-approval':
    'The draft or the policy changed while the user was being asked. Call request_commit again.',
  'role-died': 'Check list_changes for what was kept, then try again.',
}

export function refusal({ code, message, remedy, paths = [] }: SandboxError): string {
  const named = firstOf(
    paths.filter(path => paths.length > 1 || !message.includes(path)).map(path => `  ${shown(path)}`),
    20,
  )
  const next =
    NEXT_STEPS[code] ?? (remedy.includes('policy') ? `${shown(remedy)} ${ONLY_THE_USER}` : shown(remedy))
  return [`${shown(message)} (${code})`, ...named, next].join('\n').trimEnd()
}

export function denialLine({ message, policy, remedy }: Denial): string {
  const next = policy ? `The user can allow it with this in their policy: ${shown(policy)}` : shown(remedy)
  return `Refused: ${shown(message)}. ${next}`
}
