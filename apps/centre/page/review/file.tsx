// One change: what it is, and its two sides.
import type { JSX } from 'preact'
import type { DraftInfo } from 'ycode-sandbox'
import type { BriefChange, FileView } from 'ycode-sandbox/centre'
import { shown } from '../../../common/text'
import { api } from '../api'
import { useAnswer } from '../hooks'
import { Badge, Empty, Waiting } from '../parts'
import { size, t } from '../words'
import { Diff } from './diff'
import { type Ticks, isBarred } from './ticks'
import type { Node } from './tree'

interface Props {
  info: DraftInfo
  node: Node
  ticks: Ticks
  onTick: () => void
}

function factsOf(change: BriefChange): string[] {
  const { op, kind, oldMode = 0, mode = 0, renamedFrom, renamedTo } = change
  const modes =
    op === 'update' && oldMode !== mode
      ? `${oldMode.toString(8)} → ${mode.toString(8)}`
      : op === 'create' && kind === 'file' && mode & 0o111
        ? mode.toString(8)
        : ''
  return [
    kind === 'symlink' && t('symlink'),
    renamedFrom && t('renamedFrom', shown(renamedFrom)),
    renamedTo && t('renamedTo', shown(renamedTo)),
    modes && t('mode', modes),
    change.size && size(change.size),
    change.hardLinked && t('hardLinked'),
  ].filter(fact => typeof fact === 'string' && fact !== '') as string[]
}

function Images({ images }: Pick<FileView, 'images'>): JSX.Element {
  return (
    <div class="images">
      {(
        [
          ['before', images.old],
          ['after', images.new],
        ] as const
      ).map(([side, source]) => (
        <figure>
          <figcaption>{t(side)}</figcaption>
          {source && <img src={source} alt={t(side)} />}
        </figure>
      ))}
    </div>
  )
}

function Content({ info, node, ticks, onTick }: Props): JSX.Element {
  const { value, error } = useAnswer(() => api.file(info.id, info.revision, node.first), [])
  if (!value) return <Waiting error={error} />
  const pictured = value.images.old ?? value.images.new
  return (
    <>
      {pictured && <Images images={value.images} />}
      {value.hunks.length > 0 ? (
        <Diff hunks={value.hunks} sinceRename={value.sinceRename} {...{ node, ticks, onTick }} />
      ) : (
        !pictured && (
          <Empty>{t(value.tooLarge ? 'tooLarge' : value.sinceRename ? 'sameContent' : 'noText')}</Empty>
        )
      )}
    </>
  )
}

export function FilePane(props: Props): JSX.Element {
  const { change, path, summary, first, end } = props.node
  return (
    <>
      <div class="heading">
        <h2>{shown(path)}</h2>
        {change && (
          <Badge tone={{ create: 'good', update: 'info', delete: 'bad' }[change.op]}>{t(change.op)}</Badge>
        )}
        <span class="faint">{change && factsOf(change).join(' · ')}</span>
      </div>
      {change?.held && <div class="banner warn">{t('heldWhy')}</div>}
      {isBarred(props.node) && <div class="banner bad">{t('barredWhy')}</div>}
      {change && change.kind !== 'directory' ? (
        <Content {...props} />
      ) : (
        <Empty>{summary ? shown(summary) : t('directory', end - first)}</Empty>
      )}
    </>
  )
}
