// The open drafts, and the review of one of them.
import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import type { DraftInfo } from 'ycode-sandbox'
import { shown } from '../../../common/text'
import { Badge, Command, Empty } from '../parts'
import { t, when } from '../words'
import { DraftReview } from './draft'

function Card({
  info,
  chosen,
  choose,
}: {
  info: DraftInfo
  chosen: boolean
  choose: () => void
}): JSX.Element {
  return (
    <button class="draft" aria-pressed={chosen} onClick={choose}>
      <span class="title">
        {info.named && <b>{shown(info.id)}</b>}
        <Command words={info.command} />
      </span>
      <span class="faint">
        {info.damaged ? (
          <Badge tone="bad">{t('damaged')}</Badge>
        ) : (
          `${t('nChanges', info.changes)} · ${when(info.created)}`
        )}
        {info.exitCode > 0 && <Badge tone="warn">{t('exited', info.exitCode)}</Badge>}
      </span>
    </button>
  )
}

export function Drafts({ drafts }: { drafts: DraftInfo[] }): JSX.Element {
  const [wanted, choose] = useState<string>()
  const info = drafts.find(each => each.id === wanted) ?? drafts[0]
  if (!info) return <Empty title={t('noDrafts')}>{t('noDraftsHint')}</Empty>
  // A draft that arrives later must not take the place of the one being read.
  if (info.id !== wanted) choose(info.id)
  return (
    <>
      <section class="drafts" aria-label={t('drafts')}>
        <h2>{t('drafts')}</h2>
        {drafts.map(each => (
          <Card key={each.id} info={each} chosen={each === info} choose={() => choose(each.id)} />
        ))}
      </section>
      <DraftReview key={info.id} present={info} />
    </>
  )
}
