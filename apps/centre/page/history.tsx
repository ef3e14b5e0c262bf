import type { JSX } from 'preact'
import { useContext, useState } from 'preact/hooks'
import type { TransactionInfo } from 'ycode-sandbox'
import type { Moment } from 'ycode-sandbox/centre'
import { shown } from '../../common/text'
import { api } from './api'
import { useAnswer } from './hooks'
import { Action, Badge, Command, Empty, Lines, Shell, Waiting } from './parts'
import { isWord, t, when } from './words'

const PAGE = 100
const POLL_MS = 2000

function toneOf({ kind, state, exitCode, refusals }: Moment): string {
  if (kind === 'refusal' || ['stopped', 'timed-out', 'failed', 'recovery-required'].includes(state))
    return 'bad'
  return state === 'committed' ? 'good' : exitCode || refusals.length ? 'warn' : ''
}

function stateOf({ kind, state, exitCode }: Moment): string {
  const word = state === 'failed' ? 'run-failed' : state
  const words = isWord(word) ? t(word, exitCode) : shown(word)
  return kind === 'refusal' ? t('refused', words) : words
}

function Paths({ id }: { id: string }): JSX.Element {
  const { value, error } = useAnswer(() => api.paths(id), [id])
  if (!value) return <Waiting error={error} />
  return (
    <Lines
      lines={value.map(({ op, path }) => `${{ create: '+', update: '~', delete: '−' }[op]} ${path}`)}
      most={200}
    />
  )
}

function Transaction({ info: { id, changes } }: { info: TransactionInfo }): JSX.Element {
  const [open, setOpen] = useState(false)
  return (
    <details onToggle={event => setOpen(event.currentTarget.open)}>
      <summary>
        {t('nChanges', changes)} · <code>{id}</code>
      </summary>
      {open && <Paths id={id} />}
    </details>
  )
}

function Entry({ moment }: { moment: Moment }): JSX.Element {
  const { id, state, transaction, owner } = moment
  const owners = [owner.sessionId, owner.toolCallId].filter(Boolean).join(' · ')
  const step = state === 'committed' ? 'undo' : state === 'undone' ? 'redo' : undefined
  return (
    <li class={`${moment.kind} ${toneOf(moment)}`}>
      <time>{when(moment.time)}</time>
      <div>
        <p>
          <Badge tone={toneOf(moment)}>{stateOf(moment)}</Badge> <Command words={moment.command} />
        </p>
        {owners && <p class="faint">{shown(owners)}</p>}
        <div class="refusals">
          <Lines lines={moment.refusals} most={10} />
        </div>
        {transaction && <Transaction info={transaction} />}
      </div>
      {transaction && step && <Action perform={() => api[step](id).then(() => undefined)}>{t(step)}</Action>}
    </li>
  )
}

export function History(): JSX.Element {
  const [limit, setLimit] = useState(PAGE)
  const [onlyTransactions, setOnlyTransactions] = useState(false)
  const { value, error } = useAnswer(() => api.history(limit), [useContext(Shell).epoch, limit], POLL_MS)
  if (!value) return <Waiting error={error} />
  if (!value.length) return <Empty title={t('noHistory')} />
  return (
    <section class="history">
      <label>
        <input
          type="checkbox"
          checked={onlyTransactions}
          onChange={() => setOnlyTransactions(!onlyTransactions)}
        />
        {t('onlyTransactions')}
      </label>
      <ol>
        {value.map(
          moment => (!onlyTransactions || moment.kind !== 'run') && <Entry key={moment.id} moment={moment} />,
        )}
      </ol>
      {value.length === limit && <button onClick={() => setLimit(limit * 2)}>{t('earlier')}</button>}
    </section>
  )
}
