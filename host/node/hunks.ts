import type { Change } from './types'
import type { Frame } from './wire/codec'
import type { Received } from './wire/messages'

/** `text` is as in a patch, from its @@ line on. Without an `id`, it is committed only with its file. */
export type Hunk = Omit<Received['hunk'], 'text' | 'more'> & { text: string }

/** A directory, a binary file or a change of mode has no hunks. */
export type FileHunks = Change & { hunks: Hunk[] }

/** @internal */
export function groupHunks(reply: Frame[]): FileHunks[] {
  const files: FileHunks[] = []
  let first: Omit<Hunk, 'text'> | undefined
  const pieces: Buffer[] = []
  for (const frame of reply) {
    if (frame.name === 'change_info') {
      files.push({ ...frame.as('change_info'), hunks: [] })
      continue
    }
    const { text, more, ...place } = frame.as('hunk')
    first ??= place
    pieces.push(text)
    if (more) continue
    files.at(-1)?.hunks.push({ ...first, text: Buffer.concat(pieces.splice(0)).toString() })
    first = undefined
  }
  return files
}
