import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import type { DraftInfo, Failure } from 'ycode-sandbox'
import { api } from '../api'
import { Action, Dialog, type Notice, noticeOf } from '../parts'
import { t } from '../words'
import type { Ticks } from './ticks'
import type { Node } from './tree'

export function Discard({ info }: { info: DraftInfo }): JSX.Element {
  const [asking, setAsking] = useState(false)
  const close = (): undefined => {
    setAsking(false)
  }
  return (
    <>
      <button onClick={() => setAsking(true)}>{t('discard')}</button>
      {asking && (
        <Dialog onClose={close}>
          <p>{t('discardAsk', info.changes)}</p>
          <footer>
            <button onClick={close}>{t('cancel')}</button>
            <Action
              kind="danger"
              perform={() => api.discard(info.id, info.revision).finally(close).then(close)}
            >
              {t('discard')}
            </Action>
          </footer>
        </Dialog>
      )}
    </>
  )
}

interface Props {
  info: DraftInfo
  ticks: Ticks
  moved: boolean
  reload: () => void
}

export function Decisions({ info, ticks, moved, reload }: Props): JSX.Element {
  // The word was given for these held paths; ticking another asks again.
  const [heldRead, setHeldRead] = useState(new Set<Node>())
  const ticked = ticks.ticked()
  const held = ticked.filter(node => node.change?.held)
  const allowHeld = held.length > 0 && held.every(node => heldRead.has(node))

  async function merge(): Promise<Notice> {
    const overlaps = (await api.merge(info.id, info.revision)).filter(item => item.result === 'conflict')
    reload()
    if (!overlaps.length) return { title: t('merged') }
    return {
      title: t('overlaps'),
      failure: { paths: overlaps.map(({ path, reason }) => `${path}: ${reason}`) },
    }
  }

  async function commit(): Promise<Notice> {
    try {
      const { transaction, changes, remaining } = await api.commit(info.id, info.revision, {
        ...ticks.choice(),
        allowHeld,
      })
      if (remaining) reload()
      return {
        title: t('committedN', changes),
        action: [t('undo'), () => api.undo(transaction).then(() => undefined)],
      }
    } catch (error) {
      const { code, paths } = error as Failure
      if (code === 'stale-approval') reload()
      return code === 'conflict'
        ? { title: t(code), failure: { paths }, action: [t('merge'), merge] }
        : noticeOf(error)
    }
  }

  return (
    <footer class="decisions">
      <span>
        <b>{t('ticked', `${ticked.length.toLocaleString()} / ${info.changes.toLocaleString()}`)}</b>
        <span class="faint">{t('revision', info.revision)}</span>
      </span>
      {held.length > 0 && (
        <label class="held">
          <input
            type="checkbox"
            checked={allowHeld}
            onChange={() => setHeldRead(new Set(allowHeld ? [] : held))}
          />
          {t('allowHeld', held.length)}
        </label>
      )}
      <Discard info={info} />
      <Action disabled={moved} perform={merge}>
        {t('merge')}
      </Action>
      <Action
        kind="primary"
        disabled={moved || !ticked.length || (held.length > 0 && !allowHeld)}
        perform={commit}
      >
        {t('commit')}
      </Action>
    </footer>
  )
}
