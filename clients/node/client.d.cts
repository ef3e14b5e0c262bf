/// <reference types="node" />

/** Relative to the workspace; '' or '.' is its root. Bytes reach a name that is not UTF-8. */
export type Path = string | Uint8Array
export type Kind = 'file' | 'directory'
export type State = 'unknown' | 'pending' | 'running' | 'succeeded' | 'denied' | 'failed' | 'cancelled'

export interface Stat {
  kind: Kind
  size: number
  mode: number
  mtimeMs: number
}

export interface Entry {
  name: string
  kind: Kind
  /** Only for a name that is not UTF-8. */
  nameBytes?: Buffer
}

export interface Outcome {
  requestId: string
  state: State
  /** Why it did not succeed. */
  code?: string
}

export interface Range {
  offset?: number
  /** The rest of the file if left out. */
  length?: number
}

export type TextOptions = BufferEncoding | (Range & { encoding: BufferEncoding })

export interface PageOptions {
  /** About this many bytes of names in each page; 32 KiB if left out. */
  pageBytes?: number
}

export class BridgeError extends Error {
  code: string
  /** `unknown` if the reply was lost: `query` or the host's look-up then has the outcome. */
  state: State
  /** Null if nothing was sent. */
  requestId: string | null
  remedy: string
}

/** One version of a file, which stays as it is until it is closed. */
export interface Snapshot extends Stat {
  sha256: string
  read(offset?: number, length?: number): Promise<Buffer>
  close(): Promise<void>
}

export interface SnapshotSync extends Stat {
  sha256: string
  readSync(offset?: number, length?: number): Buffer
  close(): void
}

export interface Workspace {
  /** Of the latest call, from the moment that it is made. */
  readonly lastRequestId: string | null
  readFile(path: Path, range?: Range & { encoding?: null }): Promise<Buffer>
  readFile(path: Path, options: TextOptions): Promise<string>
  stat(path: Path): Promise<Stat>
  readdir(path?: Path): Promise<Entry[]>
  readdirPages(path?: Path, options?: PageOptions): AsyncGenerator<Entry[], void>
  open(path: Path): Promise<Snapshot>
  query(requestId: string): Promise<Outcome>
  /** Lets the calls that were made before it finish. */
  close(): Promise<void>
}

export interface WorkspaceSync {
  readonly lastRequestId: string | null
  readFileSync(path: Path, range?: Range & { encoding?: null }): Buffer
  readFileSync(path: Path, options: TextOptions): string
  statSync(path: Path): Stat
  readdirSync(path?: Path): Entry[]
  readdirPagesSync(path?: Path, options?: PageOptions): Generator<Entry[], void>
  openSync(path: Path): SnapshotSync
  querySync(requestId: string): Outcome
  close(): void
}

export function connect(): Promise<Workspace>
export function connectSync(): WorkspaceSync
