// The revisions that a page was shown. Nothing else can be committed from it.
import type { Draft } from '../draft'
import { SandboxError, ignore } from '../errors'
import type { Hunk } from '../hunks'
import type { WorkspacePath } from '../reads'
import type { Sandbox } from '../sandbox'
import type { Change, MergeItem, Outcome } from '../types'
import type { BriefChange, Choice, FileView, Review } from './api'

const REMEMBERED = 8
const LARGEST_SHOWN = 16 * 2 ** 20
const IMAGE = /\.(png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i

interface Shown {
  draft: Draft
  changes: Change[]
}

function brief(change: Change): BriefChange {
  const kept: Record<string, unknown> = {}
  for (const key in change) if (change[key as keyof Change]) kept[key] = change[key as keyof Change]
  return kept as BriefChange
}

function changeAt({ draft, changes }: Shown, id: number): Change {
  const change = changes[id]
  if (!change) throw new SandboxError('not-found', `draft ${draft.id} has no change ${id}`)
  return change
}

function pathOf({ path, pathBase64 }: Change): WorkspacePath {
  return pathBase64 ? Buffer.from(pathBase64, 'base64') : path
}

async function imagesOf(draft: Draft, change: Change): Promise<FileView['images']> {
  // A browser knows the others by their bytes, whatever type of image they are given as.
  const type = IMAGE.exec(change.path)?.[1]?.toLowerCase().replace('svg', 'svg+xml')
  if (!type) return {}
  const side = async (old: boolean): Promise<string | undefined> => {
    const bytes = await draft.content(pathOf(change), { old }).catch(ignore)
    return bytes && bytes.length <= LARGEST_SHOWN
      ? `data:image/${type};base64,${bytes.toString('base64')}`
      : undefined
  }
  const hasNew = change.op !== 'delete' && change.kind === 'file'
  return {
    old: change.oldKind === 'file' ? await side(true) : undefined,
    new: hasNew ? await side(false) : undefined,
  }
}

/** A held path is shown whole instead, since its old lines are new to the place where they would run. */
async function hunksOfRename({ draft, changes }: Shown, change: Change): Promise<Hunk[] | undefined> {
  const old = change.renamedFrom && !change.held && changes.find(each => each.path === change.renamedFrom)
  if (!old) return undefined
  const patch = await draft.diff({ only: [pathOf(old), pathOf(change)], briefBinary: true })
  const [header = '', ...texts] = patch.split(/(?<=\n)(?=@@ )/)
  if (!header.includes('\nrename from ') || header.includes('\nBinary ')) return undefined
  return texts.map(text => {
    const numbers = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(text) ?? []
    const at = (place: number): number => Number(numbers[place] ?? 1)
    return { id: '', oldStart: at(1), oldLines: at(2), newStart: at(3), newLines: at(4), text }
  })
}

function stale(id: string): SandboxError {
  return new SandboxError('stale-approval', `draft ${id} is not as it was shown`, {
    remedy: 'Review it again.',
  })
}

/** @internal */
export class Reviews {
  private readonly shown = new Map<string, Shown>()

  constructor(private readonly sandbox: Sandbox) {}

  async open(id: string): Promise<Review> {
    const { draft, changes } = await this.sandbox.review(id)
    const key = `${draft.id}/${draft.revision}`
    this.shown.delete(key)
    this.shown.set(key, { draft, changes })
    for (const oldest of [...this.shown.keys()].slice(0, -REMEMBERED)) this.shown.delete(oldest)
    return { info: draft.info, changes: changes.map(brief) }
  }

  async file(id: string, revision: string, place: number): Promise<FileView> {
    const shown = this.find(id, revision)
    const change = changeAt(shown, place)
    const tooLarge = change.size > LARGEST_SHOWN
    // A directory as a selection would bring all that is in it.
    if (tooLarge || change.kind === 'directory') return { hunks: [], images: {}, tooLarge }
    const renamed = await hunksOfRename(shown, change)
    const hunks = renamed ?? (await shown.draft.hunks({ only: [pathOf(change)] }))[0]?.hunks ?? []
    if (hunks.reduce((sum, hunk) => sum + hunk.text.length, 0) > 2 * LARGEST_SHOWN)
      return { hunks: [], images: {}, tooLarge: true }
    return {
      hunks,
      sinceRename: renamed !== undefined,
      images: await imagesOf(shown.draft, change),
      tooLarge,
    }
  }

  commit(id: string, revision: string, { changes, hunks, allowHeld }: Choice): Promise<Outcome> {
    const shown = this.find(id, revision)
    return shown.draft.commit({
      only: changes?.map(place => pathOf(changeAt(shown, place))),
      hunks,
      allowHeld,
    })
  }

  async merge(id: string, revision: string): Promise<MergeItem[]> {
    return (await this.find(id, revision).draft.merge()).items
  }

  /** By the list, since a damaged draft cannot be opened. */
  async discard(id: string, revision: string): Promise<void> {
    const info = (await this.sandbox.drafts()).find(each => each.id === id)
    if (info?.revision !== revision) throw stale(id)
    await this.sandbox.discard(id)
  }

  private find(id: string, revision: string): Shown {
    const shown = this.shown.get(`${id}/${revision}`)
    if (!shown) throw stale(id)
    return shown
  }
}
