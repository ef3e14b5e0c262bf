// Replaces one piece of a file's text, and leaves every other byte as it was.
import { setImmediate } from 'node:timers/promises'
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

const SLICE = 1 << 18
const UTF8_MARKED = bytewise([0xef, 0xbb, 0xbf])
const UTF16 = [utf16([0xff, 0xfe], bytes => bytes), utf16([0xfe, 0xff], bytes => bytes.swap16())]

function encodingOf(content: Buffer): Encoding {
  const candidates = content.length % 2 ? [UTF8_MARKED] : [UTF8_MARKED, ...UTF16]
  return candidates.find(({ mark }) => content.subarray(0, mark.length).equals(mark)) ?? bytewise([])
}

function withLf(text: string): string {
  return text.split('\r\n').join('\n')
}

/** In slices, between which the event loop gets a turn. */
async function withLfInTurns(text: string): Promise<string> {
  let plain = ''
  for (let at = 0, end; at < text.length; at = end) {
    if (at) await setImmediate()
    end = at + SLICE + (text[at + SLICE] === '\n' ? 1 : 0)
    plain += withLf(text.slice(at, end))
  }
  return plain
}

function lineAt(plain: string, offset: number): number {
  let line = 1
  for (let at = plain.indexOf('\n'); at >= 0 && at < offset; at = plain.indexOf('\n', at + 1)) line++
  return line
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
      const lines = found.map(offset => lineAt(plain, offset)).join(' and ')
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

/** Walks a text forwards by offsets in its LF form, looking at each line end once. */
class Cursor {
  private at = 0
  /** The CRs before `at` that the LF form lacks. */
  private skipped = 0
  private previousLf = -1
  private nextLf: number

  constructor(private readonly text: string) {
    this.nextLf = text.indexOf('\n')
  }

  /** The text up to there. */
  advance(to: number): string {
    const { text, at: from } = this
    while (this.nextLf >= 0) {
      const cr = text[this.nextLf - 1] === '\r' ? 1 : 0
      if (this.nextLf - cr - this.skipped >= to) break
      this.skipped += cr
      this.previousLf = this.nextLf
      this.nextLf = text.indexOf('\n', this.nextLf + 1)
    }
    this.at = to + this.skipped
    return text.slice(from, this.at)
  }

  /** How the line that it is on ends. A last line without an end counts as the one before it. */
  lineEnd(): string {
    return this.text[(this.nextLf < 0 ? this.previousLf : this.nextLf) - 1] === '\r' ? '\r\n' : '\n'
  }

  rest(): string {
    return this.text.slice(this.at)
  }
}

/** @internal */
export async function applyEdit(content: Buffer, edit: Edit, path: string): Promise<Buffer> {
  const encoding = encodingOf(content)
  const text = encoding.read(content.subarray(encoding.mark.length))
  const plain = await withLfInTurns(text)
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
