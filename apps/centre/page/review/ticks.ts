// What is ticked for the commit. Only leaves hold a tick; a directory has that of what is in it.
import type { Choice } from 'ycode-sandbox/centre'
import type { Node } from './tree'

export type Tick = 'all' | 'some' | 'none'

export function isBarred({ change }: Node): boolean {
  return Boolean(change?.hidden ?? change?.denied)
}

function otherName({ change }: Node): string {
  return change?.renamedFrom ?? change?.renamedTo ?? ''
}

export class Ticks {
  readonly #whole: Uint8Array
  readonly #hunks = new Map<number, Set<string>>()
  readonly #byPath = new Map<string, Node>()
  /** How many leaves before each id are not ticked whole, and how many are ticked at all. */
  readonly #missing: Uint32Array
  readonly #present: Uint32Array

  /** What was left out of an `earlier` revision, whole or in part, starts unticked. */
  constructor(
    private readonly root: Node,
    private readonly nodes: Node[],
    earlier?: Ticks,
  ) {
    const leftOut = earlier ? earlier.#leftOut() : new Set<string>()
    for (const node of nodes) if (isBarred(node)) leftOut.add(node.path)
    this.#whole = Uint8Array.from(nodes, node =>
      leftOut.has(node.path) || leftOut.has(otherName(node)) ? 0 : 1,
    )
    this.#missing = new Uint32Array(nodes.length + 1)
    this.#present = new Uint32Array(nodes.length + 1)
    for (const node of nodes) if (otherName(node)) this.#byPath.set(node.path, node)
    this.#count()
  }

  of({ first, end }: Node): Tick {
    if (this.#missing[end] === this.#missing[first]) return 'all'
    return this.#present[end] === this.#present[first] ? 'none' : 'some'
  }

  toggle(node: Node): void {
    const on = this.of(node) === 'none' || (this.of(node) === 'some' && !node.children.length)
    for (const each of this.nodes.slice(node.first, node.end)) {
      // Half of a rename would lose the file, or double it.
      const halves = [each, this.#byPath.get(otherName(each)) ?? each]
      for (const { first } of halves) {
        this.#whole[first] = on && !halves.some(isBarred) ? 1 : 0
        this.#hunks.delete(first)
      }
    }
    this.#count()
  }

  hasHunk({ first }: Node, hunk: string): boolean {
    return this.#whole[first] === 1 || (this.#hunks.get(first)?.has(hunk) ?? false)
  }

  toggleHunk(node: Node, hunk: string, all: string[]): void {
    const ticked = new Set(all.filter(each => this.hasHunk(node, each) !== (each === hunk)))
    this.#whole[node.first] = ticked.size === all.length ? 1 : 0
    if (ticked.size && ticked.size < all.length) this.#hunks.set(node.first, ticked)
    else this.#hunks.delete(node.first)
    this.#count()
  }

  /** The changes that a commit would bring, whole or in part. */
  ticked(): Node[] {
    return this.nodes.filter(
      node =>
        this.of(node) === 'all' ||
        (this.of(node) === 'some' && (!node.children.length || node.change?.op === 'create')),
    )
  }

  choice(): Choice {
    if (this.of(this.root) === 'all') return {}
    const changes: number[] = []
    for (let id = 0, node; (node = this.nodes[id]); id = this.of(node) === 'all' ? node.end : id + 1)
      if (this.of(node) === 'all') changes.push(id)
    return { changes, hunks: [...this.#hunks.values()].flatMap(ids => [...ids]) }
  }

  #leftOut(): Set<string> {
    return new Set(this.nodes.filter(node => !this.#whole[node.first]).map(node => node.path))
  }

  #count(): void {
    let missing = 0
    let present = 0
    this.nodes.forEach(({ children }, id) => {
      if (!children.length && !this.#whole[id]) missing++
      if (!children.length && (this.#whole[id] || this.#hunks.has(id))) present++
      this.#missing[id + 1] = missing
      this.#present[id + 1] = present
    })
  }
}
