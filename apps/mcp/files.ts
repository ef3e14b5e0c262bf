import type { WriteResult } from 'ycode-sandbox'
import { z } from 'zod'
import { shown } from '../common/text'
import { firstOf } from './bounds'
import { changeLines } from './changes'
import { contentOf } from './content'
import type { Desk } from './desk'
import { type Tool, tool } from './tools'

const path = z.string().describe("Relative to the project's root")
const reading = { readOnlyHint: true, openWorldHint: false }
const writing = { destructiveHint: false, openWorldHint: false }

function describe({ changes }: WriteResult): string {
  return changes.length ? changeLines(changes, 20).join('\n') : 'The file already had this content.'
}

export function fileTools(desk: Desk): Tool[] {
  const { sandbox, draft } = desk
  return [
    tool('read_file', {
      description: 'Reads a text file or an image as your draft has it. Long files come in pages.',
      input: {
        path,
        offset: z.int().min(1).default(1).describe('The first line'),
        limit: z.int().min(1).default(2000).describe('The most lines'),
      },
      annotations: reading,
      serve: async ({ path, offset, limit }) =>
        contentOf(path, await sandbox.readFile(desk.inProject(path), { draft }), offset, limit),
    }),
    tool('list_directory', {
      description: 'Lists a directory as your draft has it. The names of directories end in /.',
      input: { path: path.default('.') },
      annotations: reading,
      async serve({ path }) {
        const entries = await sandbox.readdir(desk.inProject(path), { draft })
        const names = entries.map(({ name, kind }) => shown(name) + (kind === 'directory' ? '/' : ''))
        return firstOf(names, 1000).join('\n') || '[empty]'
      },
    }),
    tool('write_file', {
      description: 'Creates or replaces a file in your draft, with any missing directories.',
      input: { path, content: z.string() },
      annotations: writing,
      serve: async ({ path, content }, call) =>
        describe(
          await desk.inTurn(call, () => sandbox.writeFile(desk.inProject(path), content, desk.into(call))),
        ),
    }),
    tool('edit_file', {
      description:
        'Replaces text in a file of your draft. oldText has to occur exactly once. Line ends are kept.',
      input: { path, oldText: z.string().min(1), newText: z.string(), replaceAll: z.boolean().optional() },
      annotations: writing,
      serve: async ({ path, ...edit }, call) =>
        describe(
          await desk.inTurn(call, () => sandbox.editFile(desk.inProject(path), edit, desk.into(call))),
        ),
    }),
  ]
}
