// The policy file is shared with `ysb`, the centre and the person's editor, so a server follows it.
import { lstatSync, readFileSync, statSync } from 'node:fs'
import { mkdir, open, realpath, rename, stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import { type Sandbox, SandboxError, findPlaces } from 'ycode-sandbox'

const DEFAULTS = Buffer.from('{}')

function unlessMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
}

export class PolicyFile {
  #last: { bytes: Buffer; adopted: Promise<void> } | undefined

  /** `named`: the person gave this path, so its absence does not mean the defaults. */
  constructor(
    private readonly sandbox: Sandbox,
    readonly path: string,
    readonly named: boolean,
  ) {}

  /** Puts the file's present content in force. If that is a bad policy, it fails every time. */
  async follow(): Promise<void> {
    const bytes = this.#read()
    if (!bytes) return
    if (!this.#last?.bytes.equals(bytes)) this.#last = { bytes, adopted: this.#adopt(bytes) }
    await this.#last.adopted.catch((error: unknown) => {
      this.#last = undefined
      throw error
    })
  }

  /** A crash leaves the old policy or the new one, and never none. */
  async save(text: string): Promise<true> {
    const path = (await realpath(this.path).catch(unlessMissing)) ?? this.path
    await mkdir(dirname(path), { recursive: true })
    const mode = (await stat(path).catch(unlessMissing))?.mode ?? 0o600
    const temporary = `${path}.${process.pid}.new`
    const file = await open(temporary, 'w', mode)
    await file
      .writeFile(text)
      .then(() => file.sync())
      .finally(() => file.close())
    await rename(temporary, path)
    await this.follow()
    if (await this.#counts()) return true
    throw new SandboxError(
      'policy',
      `${this.path} was saved, but is ignored: it is inside the workspace. Name it with --policy to use it`,
    )
  }

  // `ysb` ignores a default file that lies in the workspace, where an agent can propose changes to it.
  async #counts(): Promise<boolean> {
    const { workspace, stateRoot } = this.sandbox
    return this.named || Boolean((await findPlaces({ workspace, stateRoot })).policy)
  }

  async #adopt(bytes: Buffer): Promise<void> {
    await this.#last?.adopted.catch(() => undefined)
    await this.sandbox.setPolicy(bytes === DEFAULTS || (await this.#counts()) ? bytes : DEFAULTS)
  }

  // It comes before every tool call, where a trip to the thread pool would cost more than the read.
  #read(): Buffer | undefined {
    try {
      if (!this.named && !lstatSync(this.path, { throwIfNoEntry: false })) return DEFAULTS
      return statSync(this.path).isFile() ? readFileSync(this.path) : undefined // a pipe can be read only once
    } catch (cause) {
      throw new SandboxError('policy', `the policy is unreadable: ${(cause as Error).message}`, { cause })
    }
  }
}
