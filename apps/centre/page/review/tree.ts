// A draft's changes as a tree. They come in tree order, so each node is a range of them.
import type { BriefChange } from 'ycode-sandbox/centre'

export interface Node {
  name: string
  path: string
  parent?: Node
  /** Its own, whose id is `first`. A directory that only holds changes has none. */
  change?: BriefChange
  children: Node[]
  first: number
  end: number
  held: number
  deleted: number
  /** What stands for all in it, if it is build output or git's own. */
  summary?: string
  open: boolean
}

export interface Row {
  node: Node
  label: string
  depth: number
}

export type Filter = 'all' | 'held' | 'deleted'

const OPEN_UP_TO = 60

function nodeAt(parent: Node | undefined, path: string, first: number): Node {
  const name = path.slice(parent?.path ? parent.path.length + 1 : 0)
  const node = { name, path, parent, children: [], first, end: first, held: 0, deleted: 0, open: true }
  parent?.children.push(node)
  return node
}

export function buildTree(changes: BriefChange[]): { root: Node; nodes: Node[] } {
  const root = nodeAt(undefined, '', 0)
  const all = [root]
  let at = root
  const nodes = changes.map((change, id) => {
    while (at.parent && !change.path.startsWith(`${at.path}/`)) at = at.parent
    while (at.path !== change.path) {
      const slash = change.path.indexOf('/', at.path.length + 1)
      all.push((at = nodeAt(at, slash < 0 ? change.path : change.path.slice(0, slash), id)))
    }
    at.change = change
    for (let above: Node | undefined = at; above; above = above.parent) {
      above.end = id + 1
      above.held += change.held ? 1 : 0
      above.deleted += change.op === 'delete' ? 1 : 0
      if (change.foldSummary && above.path === change.fold) above.summary = change.foldSummary
    }
    return at
  })
  for (const node of all)
    node.open = !node.summary && (changes.length <= 5 * OPEN_UP_TO || node.end - node.first <= OPEN_UP_TO)
  return { root, nodes }
}

export function visibleRows(root: Node, nodes: Node[], filter: Filter): Row[] {
  if (filter !== 'all')
    return nodes
      .filter(({ change }) => (filter === 'held' ? change?.held : change?.op === 'delete'))
      .map(node => ({ node, label: node.path, depth: 0 }))
  const rows: Row[] = []
  const rowsOf = ({ children }: Node, depth: number): Row[] =>
    [...children]
      .sort((one, other) => rank(one) - rank(other))
      .map(node => ({ node, label: node.name, depth }))
      .reverse()
  for (let pending = rowsOf(root, 0), row; (row = pending.pop());) {
    rows.push(row)
    if (row.node.open) for (const child of rowsOf(row.node, row.depth + 1)) pending.push(child)
  }
  return rows
}

/** Directories, then files, and last what is folded. */
function rank(node: Node): number {
  return node.summary ? 2 : node.children.length ? 0 : 1
}
