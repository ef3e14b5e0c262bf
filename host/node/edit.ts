// Replaces one piece of a file's text, and leaves every other byte as it was.
import { SandboxError } from './errors'

export interface Edit {
  /** It has to occur exactly once. Its line ends match LF and CRLF alike. */
  oldText: string
  newText: string
  /** Replace every occurrence instead; there has to be one. */
  replaceAll?: boolean
}

/** Between bytes and a string with one character for each code unit, which loses nothing. */
interface Encoding {
  mark: Buffer
  read(bytes: Buffer): string
  write(units: string): Buffer
  unitsOf(text: string): string
}

const bytewise = (mark: number[]): Encoding => ({
  mark: Buffer.from(mark),
  read: bytes => bytes.toString('latin1'),
  write: units => Buffer.from(units, 'latin1'),
  unitsOf: text => Buffer.from(text).toString('latin1'),
})

const utf16 = (mark: number[], reorder: (bytes: Buffer) => Buffer): Encoding => ({
  mark: Buffer.from(mark),
  read: bytes => reorder(Buffer.from(bytes)).toString('utf16le'),
  write: units => reorder(Buffer.from(units, 'utf16le')),
  unitsOf: text => text,
})

const UTF8_MARKED = bytewise([0xef, 0xbb, 0xbf])
const UTF16 = [utf16([0xff, 0xfe], bytes => bytes), utf16([0xfe, 0xff], bytes => bytes.swap16())]

function encodingOf(content: Buffer): Encoding {
  const candidates = content.length % 2 ? [UTF8_MARKED] : [UTF8_MARKED, ...UTF16]
  return candidates.find(({ mark }) => content.subarray(0, mark.length).equals(mark)) ?? bytewise([])
}

function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n')
}

function matchesOf(plain: string, wanted: string, replaceAll: boolean, path: string): number[] {
  const found = []
  // Overlapping matches are ambiguous too.
  for (
    let at = plain.indexOf(wanted);
    at >= 0;
    at = plain.indexOf(wanted, at + (replaceAll ? wanted.length : 1))
  )
    if (found.push(at) > 1 && !replaceAll) {
      const lines = found.map(offset => plain.slice(0, offset).split('\n').length).join(' and ')
      throw new SandboxError(
        'several-matches',
        `oldText has several matches in ${path}, first on lines ${lines}`,
        {
          remedy: 'Put more of the surrounding text in oldText, or set replaceAll.',
          paths: [path],
        },
      )
    }
  if (found.length) return found
  throw new SandboxError('no-match', `oldText has no match in ${path}: it was not found`, {
    remedy: 'Read the file again, and copy the text exactly, with its spaces and tabs.',
    paths: [path],
  })
}

/** How much of the two is the same at the start, and of the rest at the end. */
function commonEnds(one: string, other: string): [number, number] {
  const most = Math.min(one.length, other.length)
  let head = 0
  let tail = 0
  while (head < most && one[head] === other[head]) head++
  while (head + tail < most && one.at(-1 - tail) === other.at(-1 - tail)) tail++
  return [head, tail]
}

/** Walks a text by offsets in its LF form, and knows how the line that it is on ends. */
class Cursor {
  private plainAt = 0
  private at = 0
  private lineEndAt = -1
  private lastEndAt: number | undefined

  constructor(private readonly text: string) {}

  /** The text up to there. */
  advance(to: number): string {
    const from = this.at
    for (; this.plainAt < to; this.plainAt++) this.at += this.text.startsWith('\r\n', this.at) ? 2 : 1
    return this.text.slice(from, this.at)
  }

  /** A last line without an end counts as the one before it. */
  lineEnd(): string {
    if (this.lineEndAt < this.at) this.lineEndAt = (this.text.indexOf('\n', this.at) + 1 || Infinity) - 1
    const at = this.lineEndAt === Infinity ? (this.lastEndAt ??= this.text.lastIndexOf('\n')) : this.lineEndAt
    return this.text[at - 1] === '\r' ? '\r\n' : '\n'
  }

  rest(): string {
    return this.text.slice(this.at)
  }
}

/** @internal */
export function applyEdit(content: Buffer, edit: Edit, path: string): Buffer {
  const encoding = encodingOf(content)
  const text = encoding.read(content.subarray(encoding.mark.length))
  const plain = withLf(text)
  const unmarked = (given: string): string =>
    encoding.mark.length ? given.replace(/^\ufeff(?=.)/s, '') : given
  const before = withLf(encoding.unitsOf(unmarked(edit.oldText)))
  const after = withLf(encoding.unitsOf(unmarked(edit.newText)))
  // Lines that are only context keep their own ends, in a file that mixes them.
  const [head, tail] = commonEnds(before, after)
  const inserted = after.slice(head, after.length - tail)

  const cursor = new Cursor(text)
  let result = ''
  for (const at of matchesOf(plain, before, edit.replaceAll ?? false, path)) {
    result += cursor.advance(at + head) + inserted.replaceAll('\n', cursor.lineEnd())
    cursor.advance(at + before.length - tail)
  }
  return Buffer.concat([encoding.mark, encoding.write(result + cursor.rest())])
}
