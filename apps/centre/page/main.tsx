import { type JSX, render } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { shown } from '../../common/text'
import { api } from './api'
import { History } from './history'
import { useAnswer, useRedraw } from './hooks'
import { Action, FailureText, type Notice, Shell, Waiting } from './parts'
import { Policy } from './policy'
import { applyPreferences, switchPreference } from './preferences'
import { Drafts } from './review/drafts'
import { Status } from './status'
import './style/base.css'
import './style/review.css'
import './style/diff.css'
import './style/tabs.css'
import './style/narrow.css'
import { t } from './words'

const TABS = ['review', 'history', 'status', 'policy'] as const
const PULSE_MS = 1000

function Toast({ notice, close }: { notice: Notice; close: () => void }): JSX.Element {
  useEffect(() => {
    const timer = notice.failure ? undefined : setTimeout(close, 10_000)
    return () => clearTimeout(timer)
  }, [notice])
  return (
    <div class={`toast ${notice.failure ? 'bad' : 'good'}`} role={notice.failure ? 'alert' : 'status'}>
      <div>
        <strong>{notice.title}</strong>
        {notice.failure && <FailureText failure={notice.failure} />}
      </div>
      {notice.action && <Action perform={notice.action[1]}>{notice.action[0]}</Action>}
      <button class="quiet" aria-label={t('close')} onClick={close}>
        ✕
      </button>
    </div>
  )
}

function Header({
  tab,
  drafts,
  workspace,
  redraw,
}: {
  tab: string
  drafts: number
  workspace: string
  redraw: () => void
}): JSX.Element {
  const flip = (name: 'language' | 'theme') => () => {
    switchPreference(name)
    redraw()
  }
  return (
    <header>
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path d="M12 2 4 5v6.5c0 5 3.3 8.7 8 10.5 4.7-1.8 8-5.5 8-10.5V5z" />
        <path d="m8.5 8.5 3.5 4 3.5-4M12 12.5v4" />
      </svg>
      <h1>{t('centre')}</h1>
      <nav>
        {TABS.map(name => (
          <a href={`#${name}`} aria-current={name === tab ? 'page' : undefined}>
            {t(name)}
            {name === 'review' && drafts > 0 && <span class="count">{drafts}</span>}
          </a>
        ))}
      </nav>
      <code class="workspace">{shown(workspace)}</code>
      <button class="quiet" onClick={flip('language')}>
        {t('otherLanguage')}
      </button>
      <button class="quiet" aria-label={t('theme')} title={t('theme')} onClick={flip('theme')}>
        ◐
      </button>
    </header>
  )
}

function App(): JSX.Element {
  const redraw = useRedraw()
  const [epoch, setEpoch] = useState(0)
  const [notice, setNotice] = useState<Notice>()
  const { value: pulse, error } = useAnswer(() => api.pulse(), [epoch], PULSE_MS)
  useEffect(() => addEventListener('hashchange', redraw), [])
  const tab = TABS.find(name => `#${name}` === location.hash) ?? 'review'
  const report = (next?: Notice): void => {
    setNotice(next)
    setEpoch(last => last + 1)
  }
  return (
    <Shell.Provider value={{ epoch, report }}>
      <Header
        tab={tab}
        drafts={pulse?.drafts.length ?? 0}
        workspace={pulse?.workspace ?? ''}
        redraw={redraw}
      />
      {pulse && error && (
        <div class="banner bad" role="alert">
          {t('offline')}: {shown(error.message)}
        </div>
      )}
      {pulse?.needsRecovery && (
        <div class="banner bad" role="alert">
          {t('needsRecovery')}
          <Action perform={() => api.recover().then(() => ({ title: t('recovered') }))}>
            {t('recover')}
          </Action>
        </div>
      )}
      {/* It stays in the document, so that a look at another tab loses no ticks. */}
      <main class="review" hidden={tab !== 'review'}>
        {pulse ? <Drafts drafts={pulse.drafts} /> : <Waiting error={error} />}
      </main>
      {tab !== 'review' && (
        <main class="sheet">{{ history: <History />, status: <Status />, policy: <Policy /> }[tab]}</main>
      )}
      {notice && <Toast notice={notice} close={() => setNotice(undefined)} />}
    </Shell.Provider>
  )
}

applyPreferences()
render(<App />, document.body)
