// The file tools that only read.
import * as is from './checks'
import type { Session } from './session'
import { type Frame, all, one } from './wire/codec'
import type { Received } from './wire/messages'

/** Relative to the workspace, with `/` between its parts. A Buffer is for a name that is not UTF-8. */
export type WorkspacePath = string | Uint8Array

export interface FileStatus {
  kind: Received['file_state']['kind']
  size: number
  mode: number
  mtimeMs: number
}

export type DirectoryEntry = Received['directory_entry'] & { nameBase64?: string }

export interface ReadOptions {
  /** Reads the workspace as this named draft's runs see it. */
  draft?: string
}

const checkOptions = is.shape<ReadOptions>({ draft: is.word })

async function read(
  session: Session,
  name: 'read_file' | 'stat_path' | 'list_directory',
  path: WorkspacePath,
  options: ReadOptions,
): Promise<Frame[]> {
  is.data(path, 'path')
  checkOptions(options, 'options')
  const request = { workspaceId: session.workspaceId, path: Buffer.from(path), draft: options.draft }
  return session.reader.query(name, { ...request, policy: (await session.present()).source })
}

/** @internal */
export async function readFile(session: Session, path: WorkspacePath, options: ReadOptions): Promise<Buffer> {
  return Buffer.concat(
    all(await read(session, 'read_file', path, options), 'file_piece').map(piece => piece.data),
  )
}

/** @internal */
export async function stat(session: Session, path: WorkspacePath, options: ReadOptions): Promise<FileStatus> {
  const { kind, size, mode, mtime } = one(await read(session, 'stat_path', path, options), 'file_state')
  return { kind, size, mode, mtimeMs: mtime / 1e6 }
}

/** @internal */
export async function readdir(
  session: Session,
  path: WorkspacePath,
  options: ReadOptions,
): Promise<DirectoryEntry[]> {
  return all(await read(session, 'list_directory', path, options), 'directory_entry')
}
