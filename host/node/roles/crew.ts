// Starts the roles of one workspace, each with the pipes that the manifest gives it.
import { type ChildProcess, type IOType, spawn } from 'node:child_process'
import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import type { Stream } from 'node:stream'
import { SandboxError, closedError, ignore, messageOf } from '../errors'
import type { Installation } from '../installation'
import type { Places } from '../places'
import { lendsNetwork, toRolePath } from '../platform'
import { Role } from './role'

export type RoleName = 'drafter' | 'launcher' | 'fsreader' | 'fswriter' | 'journald' | 'egress'
type Wire = IOType | Stream

const FIRST_JOURNAL_STREAM = 3
const AFTER_JOURNAL = 5
export const TO_EGRESS = 10
// journald listens on all of these, so none may be left to whatever the host has open under its number.
const JOURNAL_STREAMS = Array<Wire>(6).fill('pipe')

/** The other ends of a role's two streams from `first` on: it reads the first, and writes the second. */
function crossed(role: Role, first: number): Wire[] {
  return [role.streams[first + 1], role.streams[first]] as Stream[]
}

/** A launcher's streams from 5 on. It serves many runs, so it has its socket to egress before one needs it. */
function laneStreams(bridge: Wire[] = ['ignore', 'ignore']): Wire[] {
  return ['pipe', 'ignore', 'ignore', ...bridge, lendsNetwork ? 'pipe' : 'ignore']
}

/** Once a peer has them, the host must not hold these ends open. */
function letGo(role: Role, first: number): void {
  for (const end of role.streams.slice(first)) end?.destroy()
}

export class Crew {
  private readonly living = new Set<Role>()
  private identity: string | undefined
  private closed = false

  constructor(
    readonly installation: Installation,
    private readonly places: Places,
    private readonly onDeath: (role: string, reason: SandboxError) => void,
  ) {}

  async start(name: RoleName): Promise<Role> {
    await this.admit()
    if (name === 'journald') return this.withJournal(journal => journal)
    if (!this.installation.find(name).journal) return this.spawn(name, [])
    return this.withJournal(journal => this.join(journal, 0, name, []))
  }

  async startLane(): Promise<Role> {
    await this.admit()
    return this.withJournal(journal => this.join(journal, 0, 'launcher', laneStreams(), ['repeat']))
  }

  /** A lane's launcher, with pipes to an fsreader of its own. */
  async startBridgedLane(): Promise<{ launcher: Role; reader: Role }> {
    await this.admit()
    const clients = toRolePath(join(this.installation.directory, 'bridge'))
    return this.withJournal(journal => {
      const reader = this.join(journal, 0, 'fsreader', ['pipe', 'pipe'], ['--bridge'])
      try {
        const streams = laneStreams(crossed(reader, AFTER_JOURNAL))
        return {
          reader,
          launcher: this.join(journal, 1, 'launcher', streams, ['--bridge', clients, 'repeat']),
        }
      } catch (error) {
        void reader.stop()
        throw error
      } finally {
        letGo(reader, AFTER_JOURNAL)
      }
    })
  }

  async startEgress(launcher: Role): Promise<Role> {
    await this.admit()
    return this.withJournal(journal =>
      this.join(journal, 0, 'egress', [launcher.streams[TO_EGRESS] as Stream]),
    )
  }

  async close(): Promise<void> {
    this.closed = true
    const roles = [...this.living]
    // A journald outlasts its client, so that the client can record until it ends.
    await Promise.all(roles.filter(role => role.name !== 'journald').map(role => role.stop()))
    await Promise.all(roles.map(role => role.stop()))
  }

  private async admit(): Promise<void> {
    await Promise.all([this.installation.verify(), this.checkWorkspace()])
    if (this.closed) throw closedError()
  }

  private withJournal<T>(startClients: (journal: Role) => T): T {
    const journal = this.spawn('journald', JOURNAL_STREAMS)
    try {
      return startClients(journal)
    } catch (error) {
      void journal.stop()
      throw error
    } finally {
      letGo(journal, FIRST_JOURNAL_STREAM)
    }
  }

  /** A client and its journald end together. */
  private join(journal: Role, seat: number, name: RoleName, streams: Wire[], words: string[] = []): Role {
    const client = this.spawn(name, [...crossed(journal, FIRST_JOURNAL_STREAM + 2 * seat), ...streams], words)
    void client.ended.then(() => journal.stop())
    void journal.ended.then(() => client.stop())
    return client
  }

  // Each role opens the workspace by its path, and one started later must not get another directory.
  private async checkWorkspace(): Promise<void> {
    const { workspace } = this.places
    const status = await stat(workspace, { bigint: true }).catch(ignore)
    const identity = status ? `${status.dev}:${status.ino}` : ''
    if ((this.identity ??= identity) === identity) return
    throw new SandboxError('workspace-replaced', `${workspace} is no longer the same directory`, {
      remedy: 'Put the original back, or open a new Sandbox for this one.',
    })
  }

  private spawn(name: RoleName, streams: Wire[], words: string[] = []): Role {
    const { stateRoot, workspace, home } = this.places
    const { path } = this.installation.find(name)
    let child: ChildProcess
    try {
      // Detached, a role outlives a killed host for long enough to finish a commit or clean up a run.
      child = spawn(path, [...[stateRoot, workspace, home].map(toRolePath), ...words], {
        stdio: ['pipe', 'pipe', 'ignore', ...streams],
        env: {},
        cwd: this.installation.directory,
        detached: true,
        windowsHide: true,
      })
      child.on('error', ignore)
      if (!child.stdout) throw new Error('the host has too many open files')
    } catch (cause) {
      throw new SandboxError('io', `${name} could not be started: ${messageOf(cause)}`, { cause })
    }
    const role = new Role(name, child)
    this.living.add(role)
    void role.ended.then(reason => {
      this.living.delete(role)
      if (reason) this.onDeath(name, reason)
    })
    return role
  }
}
