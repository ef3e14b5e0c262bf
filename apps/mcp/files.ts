import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js'
import { extname, isAbsolute, sep } from 'node:path'
import type { WriteResult } from 'ycode-sandbox'
import { z } from 'zod'
import { shown } from '../common/text'
import { firstOf } from './bounds'
import { changeLines } from './changes'
import { type Desk, reply } from './desk'

const PAGE_CHARACTERS = 64_000
const IMAGE_BYTES = 3 * 2 ** 20
const IMAGES: Partial<Record<string, string>> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
}

const path = z.string().describe("Relative to the project's root")
const reading = { readOnlyHint: true, openWorldHint: false }
const writing = { destructiveHint: false, openWorldHint: false }

/** Agents copy paths from a command's output. Whether the rest is a path is for the roles to say. */
function inProject({ sandbox: { workspace } }: Desk, given: string): string {
  const rest =
    isAbsolute(given) && (given + sep).startsWith(workspace + sep) ? given.slice(workspace.length + 1) : given
  return rest.replaceAll(sep, '/').replace(/^(\.\/)+|(?<=.)\/$/g, '')
}

function page(text: string, offset: number, limit: number): string {
  const lines = text.split(/(?<=\n)/)
  if (offset > lines.length) return `[the file ends at line ${lines.length}]`
  let kept = ''
  let next = offset - 1
  for (const line of lines.slice(next, next + limit)) {
    if (kept && kept.length + line.length > PAGE_CHARACTERS) break
    kept += line.length > PAGE_CHARACTERS ? `${line.slice(0, PAGE_CHARACTERS)}[this line is cut]\n` : line
    next++
  }
  return next < lines.length
    ? `${kept}[lines ${offset} to ${next} of ${lines.length}; go on with offset ${next + 1}]`
    : kept
}

function present(name: string, bytes: Buffer, offset: number, limit: number): CallToolResult {
  const mimeType = IMAGES[extname(name).toLowerCase()]
  if (mimeType && bytes.length <= IMAGE_BYTES)
    return { content: [{ type: 'image', mimeType, data: bytes.toString('base64') }] }
  const mark = bytes.subarray(0, 2).toString('hex')
  const text = new TextDecoder(mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8').decode(
    bytes,
  )
  if (!text.includes('\0')) return reply(page(text, offset, limit))
  return reply(
    `${shown(name)} is binary, and has ${bytes.length} bytes. Use execute_command to examine it.`,
    true,
  )
}

function describe({ changes }: WriteResult): string {
  return changes.length ? changeLines(changes, 20).join('\n') : 'The file already had this content.'
}

export function addFileTools(desk: Desk): void {
  const { sandbox, draft } = desk
  desk.add('read_file', {
    description: 'Reads a text file or an image as your draft has it. Long files come in pages.',
    input: {
      path,
      offset: z.int().min(1).default(1).describe('The first line'),
      limit: z.int().min(1).default(2000).describe('The most lines'),
    },
    annotations: reading,
    serve: async ({ path, offset, limit }) =>
      present(path, await sandbox.readFile(inProject(desk, path), { draft }), offset, limit),
  })
  desk.add('list_directory', {
    description: 'Lists a directory as your draft has it. The names of directories end in /.',
    input: { path: path.default('.') },
    annotations: reading,
    async serve({ path }) {
      const entries = await sandbox.readdir(inProject(desk, path), { draft })
      const names = entries.map(({ name, kind }) => shown(name) + (kind === 'directory' ? '/' : ''))
      return firstOf(names, 1000).join('\n') || '[empty]'
    },
  })
  desk.add('write_file', {
    description: 'Creates or replaces a file in your draft, with any missing directories.',
    input: { path, content: z.string() },
    annotations: writing,
    serve: async ({ path, content }, call) =>
      describe(
        await desk.inTurn(call, () => sandbox.writeFile(inProject(desk, path), content, desk.into(call))),
      ),
  })
  desk.add('edit_file', {
    description:
      'Replaces text in a file of your draft. oldText has to occur exactly once. Line ends are kept.',
    input: { path, oldText: z.string().min(1), newText: z.string(), replaceAll: z.boolean().optional() },
    annotations: writing,
    serve: async ({ path, ...edit }, call) =>
      describe(await desk.inTurn(call, () => sandbox.editFile(inProject(desk, path), edit, desk.into(call)))),
  })
}
