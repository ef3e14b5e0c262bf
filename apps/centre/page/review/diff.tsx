// A file's hunks side by side. Lines wrap, so that nothing can hide past the edge.
import type { ComponentChildren, JSX } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import type { Hunk } from 'ycode-sandbox'
import { shown } from '../../../common/text'
import { useRows } from '../hooks'
import { t } from '../words'
import { languageOf, piecesOf } from './colours'
import { type Line, type Pair, pairsOf } from './pairs'
import { type Ticks, isBarred } from './ticks'
import type { Node } from './tree'

const LINE_HEIGHT = 20
const SHOWN_AT_FIRST = 2000

function visible(text: string): ComponentChildren {
  return text
    .split(/([^\t -~])/u)
    .map((part, at) =>
      at % 2 && shown(part) !== part ? <mark>{part === '\r' ? '␍' : shown(part)}</mark> : part,
    )
}

function Side({
  line,
  other,
  name,
  language,
}: {
  line?: Line
  other?: Line
  name: 'old' | 'new'
  language?: string
}): JSX.Element {
  const [whole, setWhole] = useState(false)
  const rest = line && !whole ? line.text.length - SHOWN_AT_FIRST : 0
  const content = useMemo(() => {
    if (!line || rest > 0) return visible(line?.text.slice(0, SHOWN_AT_FIRST) ?? '')
    return piecesOf(line, other, language).map(({ text, style }) => (
      <span class={style}>{visible(text)}</span>
    ))
  }, [line, rest])
  return (
    <div class={`side ${line ? (line.changed ? name : 'same') : 'absent'}`}>
      <span class="number">{line?.number}</span>
      <code>
        {content}
        {rest > 0 && <button onClick={() => setWhole(true)}>{t('moreCharacters', rest)}</button>}
        {line?.unended && <mark class="aside">{t('noNewline')}</mark>}
      </code>
    </div>
  )
}

export function Diff({
  hunks,
  sinceRename,
  node,
  ticks,
  onTick,
}: {
  hunks: Hunk[]
  sinceRename?: boolean
  node: Node
  ticks: Ticks
  onTick: () => void
}): JSX.Element {
  const pairs = useMemo(() => pairsOf(hunks), [hunks])
  const ids = useMemo(() => hunks.map(hunk => hunk.id), [hunks])
  const { scroller, list, items } = useRows(pairs.length, LINE_HEIGHT)
  const language = languageOf(node.name)
  const op = sinceRename ? 'update' : node.change?.op

  function toggle({ id }: Hunk): void {
    if (id) ticks.toggleHunk(node, id, ids)
    else ticks.toggle(node)
    onTick()
  }
  function rowOf(pair: Pair): ComponentChildren {
    if ('hunk' in pair)
      return (
        <label class="hunk">
          <input
            type="checkbox"
            disabled={isBarred(node)}
            checked={ticks.hasHunk(node, pair.hunk.id)}
            onChange={() => toggle(pair.hunk)}
          />
          {shown(pair.heading)}
        </label>
      )
    return [
      (op !== 'create' || pair.old) && (
        <Side name="old" line={pair.old} other={pair.new} language={language} />
      ),
      (op !== 'delete' || pair.new) && (
        <Side name="new" line={pair.new} other={pair.old} language={language} />
      ),
    ]
  }
  return (
    <div class="diff" ref={scroller} tabIndex={0} role="region" aria-label={shown(node.path)}>
      <div style={{ height: `${list.getTotalSize()}px` }}>
        {items.map(({ index, start }) => (
          <div
            key={index}
            class="pair"
            data-index={index}
            ref={list.measureElement}
            style={{ top: `${start}px` }}
          >
            {rowOf(pairs[index] as Pair)}
          </div>
        ))}
      </div>
    </div>
  )
}
