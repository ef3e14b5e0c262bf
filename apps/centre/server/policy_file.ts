// The policy file is shared with `ysb` and the person's editor, so the server follows it.
import { mkdir, open, readFile, realpath, rename, stat } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { type Sandbox, findPlaces } from 'ycode-sandbox'

function unlessMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
}

export class PolicyFile {
  #inForce: Buffer | undefined

  private constructor(
    private readonly sandbox: Sandbox,
    private readonly path: string,
  ) {}

  static async open(sandbox: Sandbox, given?: string): Promise<PolicyFile> {
    const places = { workspace: sandbox.workspace, stateRoot: sandbox.stateRoot }
    const file = new PolicyFile(sandbox, given ? resolve(given) : (await findPlaces(places)).policyPlace)
    await file.follow()
    return file
  }

  /** Puts the file's present content in force. If that is a bad policy, it fails every time. */
  async follow(): Promise<void> {
    const bytes = (await readFile(this.path).catch(unlessMissing)) ?? Buffer.from('{}')
    if (this.#inForce?.equals(bytes)) return
    await this.sandbox.setPolicy(bytes)
    this.#inForce = bytes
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
    this.#inForce = Buffer.from(text)
    return true
  }
}
