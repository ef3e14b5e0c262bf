// Syntax colours and changed words, as pieces of text with classes. No markup is ever made from content.
import { diffWordsWithSpace } from 'diff'
import { common, createLowlight } from 'lowlight'
import type { Line } from './pairs'

export interface Piece {
  text: string
  style: string
}

type Syntax = ReturnType<typeof lowlight.highlight>['children']

const lowlight = createLowlight(common)
const BLOCK_LINES = 200
const LONGEST_COLOURED = 1000
const coloured = new WeakMap<Line, Piece[]>()

export function languageOf(name: string): string | undefined {
  const ending = name.split('.').at(-1)?.toLowerCase() ?? ''
  return lowlight.registered(ending) ? ending : undefined
}

function flatten(nodes: Syntax, style: string, lines: Piece[][]): void {
  for (const node of nodes) {
    if (node.type === 'element')
      flatten(node.children, String((node.properties.className as string[])[0]), lines)
    if (node.type === 'text')
      node.value
        .split('\n')
        .forEach((text, at) => (at ? lines.push([{ text, style }]) : lines.at(-1)?.push({ text, style })))
  }
}

// A block at a time, as it comes into sight.
function syntaxOf(line: Line, language?: string): Piece[] {
  if (language && !coloured.has(line)) {
    const start = line.place - (line.place % BLOCK_LINES)
    const block = line.side.slice(start, start + BLOCK_LINES)
    const source = block.map(({ text }) => (text.length > LONGEST_COLOURED ? '' : text)).join('\n')
    const lines: Piece[][] = [[]]
    flatten(lowlight.highlight(language, source).children, '', lines)
    block.forEach((each, at) => coloured.set(each, lines[at] ?? []))
  }
  const pieces = coloured.get(line)
  return pieces?.map(piece => piece.text).join('') === line.text ? pieces : [{ text: line.text, style: '' }]
}

/** For each character, whether the other line lacks it; nothing if the two have little in common. */
function changedCharacters(line: string, other: string): boolean[] {
  const tooLong = line.length + other.length > LONGEST_COLOURED
  const parts = tooLong ? [] : diffWordsWithSpace(other, line)
  const shared = parts.map(part => (part.added || part.removed ? '' : part.value.trim())).join('')
  if (shared.length * 4 < Math.max(line.trim().length, other.trim().length)) return []
  return parts.flatMap(part => (part.removed ? [] : Array<boolean>(part.value.length).fill(part.added)))
}

export function piecesOf(line: Line, other?: Line, language?: string): Piece[] {
  const marks = line.changed && other ? changedCharacters(line.text, other.text) : []
  if (!marks.length) return syntaxOf(line, language)
  const pieces: Piece[] = []
  let offset = 0
  for (const { text, style } of syntaxOf(line, language)) {
    for (let from = 0, to = 1; to <= text.length; to++) {
      if (to < text.length && marks[offset + to] === marks[offset + from]) continue
      pieces.push({ text: text.slice(from, to), style: marks[offset + from] ? `${style} word` : style })
      from = to
    }
    offset += text.length
  }
  return pieces
}
