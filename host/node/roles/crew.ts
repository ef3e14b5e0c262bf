// Starts the roles of one workspace, each with the pipes that the manifest gives it.
import { type ChildProcess, type IOType, spawn } from 'node:child_process'
import { stat } from 'node:fs/promises'
import type { Stream } from 'node:stream'
import { SandboxError, closedError, ignore, messageOf } from '../errors'
import type { Installation } from '../installation'
import type { Places } from '../places'
import { toRolePath } from '../platform'
import { Role } from './role'

export type RoleName = 'drafter' | 'launcher' | 'fsreader' | 'fswriter' | 'journald'
type Wire = IOType | Stream

const FIRST_EXTRA_STREAM = 3
// journald listens on all of these, so none may be left to whatever the host has open under its number.
const JOURNAL_STREAMS = Array<Wire>(6).fill('pipe')

export class Crew {
  private readonly living = new Set<Role>()
  private identity: string | undefined
  private closed = false

  constructor(
    readonly installation: Installation,
    private readonly places: Places,
    private readonly onDeath: (role: string, reason: SandboxError) => void,
  ) {}

  /** `streams` follow the journal's. A role that records gets a journald of its own, and they end together. */
  async start(name: RoleName, streams: Wire[] = [], words: string[] = []): Promise<Role> {
    await Promise.all([this.installation.verify(), this.checkWorkspace()])
    if (this.closed) throw closedError()
    if (name !== 'journald' && !this.installation.find(name).journal) return this.spawn(name, streams, words)

    const journal = this.spawn('journald', JOURNAL_STREAMS)
    const ends = journal.streams.slice(FIRST_EXTRA_STREAM)
    try {
      if (name === 'journald') return journal
      const [toJournal, fromJournal] = ends
      const client = this.spawn(name, [fromJournal ?? 'ignore', toJournal ?? 'ignore', ...streams], words)
      void client.ended.then(() => journal.stop())
      void journal.ended.then(() => client.stop())
      return client
    } catch (error) {
      void journal.stop()
      throw error
    } finally {
      for (const end of ends) end?.destroy()
    }
  }

  async close(): Promise<void> {
    this.closed = true
    const roles = [...this.living]
    // A journald outlasts its client, so that the client can record until it ends.
    await Promise.all(roles.filter(role => role.name !== 'journald').map(role => role.stop()))
    await Promise.all(roles.map(role => role.stop()))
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
