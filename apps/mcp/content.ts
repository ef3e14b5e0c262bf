// A file's bytes as an agent can take them: an image, or a page of text.
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js'
import { shown } from '../common/text'
import { reply } from './tools'

const PAGE_CHARACTERS = 64_000
const IMAGE_BYTES = 3 * 2 ** 20

// By their first bytes in hex, since a model refuses the whole conversation over one mislabelled image.
const IMAGES = Object.entries({
  'image/png': /^89504e470d0a1a0a/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
})

function page(text: string, offset: number, limit: number): string {
  let kept = ''
  let count = 0
  let last = offset - 1
  for (let start = 0, end; start < text.length; start = end) {
    end = text.indexOf('\n', start) + 1 || text.length
    const full = count >= offset - 1 + limit || (kept && kept.length + end - start > PAGE_CHARACTERS)
    if (count++ !== last || full) continue
    kept += text.slice(start, Math.min(end, start + PAGE_CHARACTERS))
    if (end - start > PAGE_CHARACTERS) kept += '[this line is cut]\n'
    last++
  }
  if (offset > count) return count ? `[the file ends at line ${count}]` : '[empty]'
  return last < count
    ? `${kept}[lines ${offset} to ${last} of ${count}; go on with offset ${last + 1}]`
    : kept
}

function decode(bytes: Buffer, start: string): string {
  const encoding = start.startsWith('fffe') ? 'utf-16le' : start.startsWith('feff') ? 'utf-16be' : undefined
  if (encoding) return new TextDecoder(encoding).decode(bytes)
  return bytes.toString('utf8', start.startsWith('efbbbf') ? 3 : 0)
}

export function contentOf(name: string, bytes: Buffer, offset: number, limit: number): CallToolResult {
  const start = bytes.toString('hex', 0, 12)
  const mimeType = IMAGES.find(([, signature]) => signature.test(start))?.[0]
  if (mimeType && bytes.length <= IMAGE_BYTES)
    return { content: [{ type: 'image', mimeType, data: bytes.toString('base64') }] }
  const text = decode(bytes, start)
  if (!text.includes('\0')) return reply(page(text, offset, limit))
  const size = `${bytes.length} bytes`
  return reply(`${shown(name)} is binary, and has ${size}. Use execute_command to examine it.`, true)
}
