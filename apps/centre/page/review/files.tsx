// The tree of changes.
import type { JSX } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import { shown } from '../../../common/text'
import { useRows } from '../hooks'
import { Badge } from '../parts'
import { t } from '../words'
import { type Tick, type Ticks, isBarred } from './ticks'
import { type Filter, type Node, type Row, visibleRows } from './tree'

const ROW_HEIGHT = 28

interface Props {
  root: Node
  nodes: Node[]
  ticks: Ticks
  current: Node
  setCurrent: (node: Node) => void
  onTick: () => void
}

function TickBox({
  tick,
  label,
  toggle,
  tabIndex,
  disabled,
}: {
  tick: Tick
  label: string
  toggle: () => void
  tabIndex?: number
  disabled?: boolean
}): JSX.Element {
  const click = (event: Event): void => {
    event.stopPropagation()
    toggle()
  }
  return (
    <input
      type="checkbox"
      aria-label={label}
      tabIndex={tabIndex}
      disabled={disabled}
      checked={tick === 'all'}
      indeterminate={tick === 'some'}
      onClick={click}
    />
  )
}

function Label({ row: { node, label } }: { row: Row }): JSX.Element {
  const { change, children, held, deleted, summary } = node
  const barred = change?.hidden ? 'hidden' : change?.denied ? 'denied' : undefined
  return (
    <>
      <span class={`name ${change?.op ?? ''}`} title={shown(node.path)}>
        {shown(label)}
        {(children.length > 0 || change?.kind === 'directory') && '/'}
      </span>
      {barred && <Badge tone="bad">{t(barred)}</Badge>}
      {held > 0 && <Badge tone="warn">{children.length ? t('nHeld', held) : t('held')}</Badge>}
      {children.length > 0 && deleted > 0 && <Badge tone="bad">{t('nDeleted', deleted)}</Badge>}
      {children.length > 0 ? (
        <span class="faint tally">{summary ? shown(summary) : (node.end - node.first).toLocaleString()}</span>
      ) : (
        change && <span class={`op ${change.op}`}>{t(change.op)}</span>
      )}
    </>
  )
}

export function Files({ root, nodes, ticks, current, setCurrent, onTick }: Props): JSX.Element {
  const [filter, setFilter] = useState<Filter>('all')
  const [folds, setFolds] = useState(0)
  const rows = useMemo(() => visibleRows(root, nodes, filter), [filter, folds])
  const { scroller, list, items } = useRows(rows.length, ROW_HEIGHT)
  const at = useMemo(() => rows.findIndex(row => row.node === current), [rows, current])
  const folding = (node: Node): boolean => filter === 'all' && node.children.length > 0

  function go(index: number): void {
    const within = Math.min(Math.max(index, 0), rows.length - 1)
    if (rows[within]) setCurrent(rows[within].node)
    list.scrollToIndex(within)
  }
  function fold(node: Node): void {
    node.open = !node.open
    setFolds(folds + 1)
  }
  function toggle(node: Node): void {
    ticks.toggle(node)
    onTick()
  }
  const keys: Partial<Record<string, () => void>> = {
    ArrowDown: () => go(at + 1),
    ArrowUp: () => go(at - 1),
    PageDown: () => go(at + 15),
    PageUp: () => go(at - 15),
    Home: () => go(0),
    End: () => go(Infinity),
    ArrowRight: () => (folding(current) && !current.open ? fold(current) : go(at + 1)),
    ArrowLeft: () =>
      folding(current) && current.open
        ? fold(current)
        : current.parent !== root && go(rows.findIndex(row => row.node === current.parent)),
    ' ': () => toggle(current),
  }
  function press(event: KeyboardEvent): void {
    if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return
    event.preventDefault()
    keys[event.key]?.()
  }

  const filters = [
    ['all', t('all', nodes.length), nodes.length, ''],
    ['deleted', t('nDeleted', root.deleted), root.deleted, 'bad'],
    ['held', t('nHeld', root.held), root.held, 'warn'],
  ] as const
  return (
    <section class="files">
      <div class="filters">
        <TickBox tick={ticks.of(root)} label={t('everything')} toggle={() => toggle(root)} />
        {filters.map(
          ([name, label, count, tone]) =>
            count > 0 && (
              <button class={`badge ${tone}`} aria-pressed={filter === name} onClick={() => setFilter(name)}>
                {label}
              </button>
            ),
        )}
      </div>
      <div
        class="rows"
        ref={scroller}
        role="tree"
        aria-label={t('changes')}
        aria-activedescendant={`row-${at}`}
        tabIndex={0}
        onKeyDown={press}
      >
        <div style={{ height: `${list.getTotalSize()}px` }}>
          {items.map(({ index, start }) => {
            const row = rows[index] as Row
            const { node } = row
            const tick = ticks.of(node)
            return (
              <div
                key={index}
                id={`row-${index}`}
                role="treeitem"
                aria-level={row.depth + 1}
                aria-selected={node === current}
                aria-expanded={folding(node) ? node.open : undefined}
                aria-checked={tick === 'some' ? 'mixed' : tick === 'all'}
                style={{ top: `${start}px`, paddingLeft: `${12 + Math.min(row.depth, 10) * 14}px` }}
                onClick={() => {
                  setCurrent(node)
                  if (folding(node)) fold(node)
                }}
              >
                <TickBox
                  tick={tick}
                  label={t('include', shown(node.path))}
                  tabIndex={-1}
                  disabled={isBarred(node) && !node.children.length}
                  toggle={() => toggle(node)}
                />
                <Label row={row} />
              </div>
            )
          })}
        </div>
      </div>
      <p class="faint keys">{t('keys')}</p>
    </section>
  )
}
