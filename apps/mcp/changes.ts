// A list of changes as lines, for the agent and for the person who is asked.
import type { Change } from 'ycode-sandbox'
import { shown } from '../common/text'
import { firstOf } from './bounds'

function line(change: Change): string {
  if (change.fold) return `${shown(change.fold)}/: ${shown(change.foldSummary)}`
  const path = shown(change.path) + (change.kind === 'directory' ? '/' : '')
  const marks = (['held', 'hidden', 'denied'] as const).filter(mark => change[mark]).map(mark => ` [${mark}]`)
  const what = change.renamedFrom ? `rename ${shown(change.renamedFrom)} ->` : change.op
  return `${what} ${path}${marks.join('')}`
}

function needsSaying(change: Change): boolean {
  return change.held || change.hidden || change.denied
}

/** Held paths and deletions come first, so that a cut never takes them before the rest. */
export function changeLines(changes: Change[], most: number): string[] {
  const rank = (change: Change): number => (needsSaying(change) ? 0 : change.op === 'delete' ? 1 : 2)
  const listed = changes.filter(each => (each.fold ? each.foldSummary : !each.renamedTo || needsSaying(each)))
  return firstOf(listed.sort((one, other) => rank(one) - rank(other)).map(line), most)
}

export function totals(changes: Change[]): string {
  const deletions = changes.filter(change => change.op === 'delete').length
  const held = changes.filter(change => change.held).length
  return `${changes.length} change${changes.length === 1 ? '' : 's'} (${deletions} deleted, ${held} held)`
}
