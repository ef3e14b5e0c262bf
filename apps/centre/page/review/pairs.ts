// The roles' hunks, as rows of two sides. Nothing here decides what differs.
import type { Hunk } from 'ycode-sandbox'

export interface Line {
  number: number
  text: string
  changed: boolean
  unended?: boolean
  /** The lines of this side of its hunk, and its place among them: colours depend on the lines around. */
  side: Line[]
  place: number
}

export type Pair = { hunk: Hunk; heading: string } | { old?: Line; new?: Line }

function addHunk(pairs: Pair[], hunk: Hunk): void {
  const [heading = '', ...lines] = hunk.text.split('\n')
  const sides: Record<'old' | 'new', Line[]> = { old: [], new: [] }
  const add = (name: 'old' | 'new', text: string, changed: boolean): Line => {
    const side = sides[name]
    const line = { number: hunk[`${name}Start`] + side.length, text, changed, side, place: side.length }
    side.push(line)
    return line
  }
  let unmatched = pairs.push({ hunk, heading })
  let last: Line[] = []
  for (const line of lines) {
    const text = line.slice(1)
    if (line.startsWith('\\')) for (const each of last) each.unended = true
    if (line.startsWith('-')) pairs.push({ old: (last = [add('old', text, true)])[0] })
    if (line.startsWith('+')) {
      last = [add('new', text, true)]
      pairs[unmatched] = { ...pairs[unmatched++], new: last[0] }
    }
    if (line.startsWith(' ')) {
      last = [add('old', text, false), add('new', text, false)]
      unmatched = pairs.push({ old: last[0], new: last[1] })
    }
  }
}

export function pairsOf(hunks: Hunk[]): Pair[] {
  const pairs: Pair[] = []
  for (const hunk of hunks) addHunk(pairs, hunk)
  return pairs
}
