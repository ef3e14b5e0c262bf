// Finds the executables, and holds them against the manifest.
import { createHash } from 'node:crypto'
import { type Stats, statSync } from 'node:fs'
import { open, readFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { SandboxError, messageOf } from './errors'

interface Manifest {
  version: string
  protocol: number
  sources: string
  components: { name: string; path: string; sha256: string; journal?: boolean }[]
}

export interface Component {
  name: string
  path: string
  sha256: string
  /** Whether it gets pipes to journald. */
  journal: boolean
  /** Its status when it last passed. */
  passed?: Stats
}

// File times move in ticks, so a file younger than this could change again without its ctime showing it.
const SETTLED_MS = 20

const IN_ARCHIVE = /\.asar(?=[\\/])/

function broken(message: string): SandboxError {
  const remedy = IN_ARCHIVE.test(__dirname)
    ? "Install the application again. It has to be built with this package's native/ in asarUnpack."
    : 'Install YCode Sandbox again.'
  return new SandboxError('component', message, { remedy })
}

/** The package's own tree of executables. Nothing can be executed inside an asar archive, so there it is
 * the copy that the packager leaves beside it. */
export function packagedInstallation(): string {
  return resolve(__dirname, '../native', process.platform).replace(IN_ARCHIVE, '.asar.unpacked')
}

function isUnchanged({ path, passed }: Component): boolean {
  try {
    const now = statSync(path)
    return now.ino === passed?.ino && now.ctimeMs === passed.ctimeMs && now.size === passed.size
  } catch {
    return false
  }
}

async function digestOf(path: string): Promise<{ sha256: string; status: Stats }> {
  const file = await open(path)
  try {
    const status = await file.stat()
    const hash = createHash('sha256')
    for await (const piece of file.createReadStream({ autoClose: false, highWaterMark: 1 << 18 }))
      hash.update(piece as Buffer)
    return { sha256: hash.digest('hex'), status }
  } finally {
    await file.close()
  }
}

async function examine(component: Component): Promise<void> {
  const began = Date.now()
  const { sha256, status } = await digestOf(component.path).catch((error: unknown) => {
    throw broken(`the component ${component.name} is missing or unreadable: ${messageOf(error)}`)
  })
  if (sha256 !== component.sha256)
    throw broken(`the component ${component.name} was altered: its SHA-256 is not the manifest's`)
  if (Math.abs(began - status.ctimeMs) > SETTLED_MS) component.passed = status
}

async function readJson(path: string): Promise<Manifest> {
  return JSON.parse(await readFile(path, 'utf8')) as Manifest
}

async function readManifest(directory: string): Promise<Component[]> {
  // The build leaves the manifest of the sources that this host's message tables were generated from.
  const [own, manifest] = await Promise.all([
    readJson(join(__dirname, `manifest.${process.platform}.json`)),
    readJson(join(directory, 'manifest.json')),
  ])
  if ((['version', 'protocol', 'sources'] as const).some(key => manifest[key] !== own[key]))
    throw new Error('it is for another version, or a build from other sources, than this package')
  const unlisted = own.components.find(({ name }) => !manifest.components.some(each => each.name === name))
  if (unlisted) throw new Error(`it lacks the component ${unlisted.name}`)
  return manifest.components.map(({ name, path, sha256, journal = false }) => {
    return { name, path: resolve(directory, path), sha256, journal }
  })
}

export class Installation {
  private constructor(
    readonly directory: string,
    private readonly components: Component[],
  ) {}

  static async open(prefix: string = packagedInstallation()): Promise<Installation> {
    const directory = resolve(prefix, 'libexec/ycode-sandbox')
    const components = await readManifest(directory).catch((error: unknown) => {
      throw broken(`there is no usable manifest in ${directory}: ${messageOf(error)}`)
    })
    const installation = new Installation(directory, components)
    await installation.verify()
    return installation
  }

  /** Hashes each component that has changed since it last passed. Undefined if none has. */
  verify(): Promise<unknown> | undefined {
    const changed = this.components.filter(component => !isUnchanged(component))
    return changed.length ? Promise.all(changed.map(examine)) : undefined
  }

  find(name: string): Component {
    const component = this.components.find(each => each.name === name)
    if (!component) throw broken(`the component ${name} is missing from manifest.json`)
    return component
  }
}
