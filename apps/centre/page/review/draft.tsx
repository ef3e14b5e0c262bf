// One revision of one draft. It stays on screen until the person asks for a later one.
import type { JSX } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import type { DraftInfo } from 'ycode-sandbox'
import type { Review } from 'ycode-sandbox/centre'
import { api } from '../api'
import { useAnswer, useRedraw } from '../hooks'
import { Lines, Waiting } from '../parts'
import { t } from '../words'
import { Decisions, Discard } from './decisions'
import { FilePane } from './file'
import { Files } from './files'
import { Ticks } from './ticks'
import { buildTree, visibleRows } from './tree'

/** What the person had ticked and was reading, for the next revision. */
interface Place {
  ticks?: Ticks
  path?: string
}

function Revision({
  review,
  place,
  moved,
  reload,
}: {
  review: Review
  place: Place
  moved: boolean
  reload: () => void
}): JSX.Element {
  const redraw = useRedraw()
  const { root, nodes } = useMemo(() => buildTree(review.changes), [])
  const ticks = useMemo(() => new Ticks(root, nodes, place.ticks), [])
  const [current, setCurrent] = useState(() => {
    const rows = visibleRows(root, nodes, 'all')
    const first = rows.find(({ node }) => !node.children.length) ?? rows[0]
    return nodes.find(node => node.path === place.path) ?? first?.node ?? root
  })
  Object.assign(place, { ticks, path: current.path })
  return (
    <>
      <Files {...{ root, nodes, ticks, current, setCurrent }} onTick={redraw} />
      <section class="file">
        {moved && (
          <div class="banner warn" role="status">
            {t('moved')} <button onClick={reload}>{t('reload')}</button>
          </div>
        )}
        {review.info.notes.length > 0 && (
          <div class="banner">
            <Lines lines={review.info.notes} most={3} />
          </div>
        )}
        <FilePane
          key={`${current.first} ${current.path}`}
          info={review.info}
          node={current}
          ticks={ticks}
          onTick={redraw}
        />
      </section>
      <Decisions info={review.info} {...{ ticks, moved, reload }} />
    </>
  )
}

export function DraftReview({ present }: { present: DraftInfo }): JSX.Element {
  const [asked, setAsked] = useState(0)
  const [place] = useState<Place>({})
  const ask = async (): Promise<{ asked: number; older: string; review: Review }> => ({
    asked,
    older: present.revision, // the list of drafts may lag behind the review
    review: await api.review(present.id),
  })
  const { value, error } = useAnswer(ask, [asked])
  if (value?.asked === asked) {
    const moved = ![value.older, value.review.info.revision].includes(present.revision)
    // With nothing on screen, there is nothing that a later revision could be mistaken for.
    if (moved && !value.review.changes.length) setAsked(asked + 1)
    return (
      <Revision key={asked} review={value.review} {...{ place, moved }} reload={() => setAsked(asked + 1)} />
    )
  }
  return (
    <>
      <section class="file">
        <Waiting error={error} />
      </section>
      {error && (
        <footer class="decisions">
          <span />
          <button onClick={() => setAsked(asked + 1)}>{t('reload')}</button>
          <Discard info={present} />
        </footer>
      )}
    </>
  )
}
