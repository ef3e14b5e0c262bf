// Small pieces that every tab uses.
import { type ComponentChildren, type JSX, createContext } from 'preact'
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { Failure } from 'ycode-sandbox'
import { shown } from '../../common/text'
import { t } from './words'

export interface Notice {
  title: string
  failure?: Partial<Failure>
  action?: [label: string, perform: () => Promise<Notice | undefined>]
}

/** `epoch` counts the actions that have ended, so that views can ask again at once. */
export const Shell = createContext<{ epoch: number; report: (notice?: Notice) => void }>({
  epoch: 0,
  report: () => undefined,
})

export function noticeOf(error: unknown): Notice {
  const failure = error as Failure
  const known = failure.code === 'conflict' || failure.code === 'stale-approval'
  return { title: t(known ? (failure.code as 'conflict') : 'failed'), failure }
}

interface ActionProps {
  perform: () => Promise<Notice | undefined>
  kind?: 'primary' | 'danger'
  disabled?: boolean
  children: ComponentChildren
}

/** A button that waits for its work, and has the outcome shown. */
export function Action({ perform, kind, disabled, children }: ActionProps): JSX.Element {
  const { report } = useContext(Shell)
  const [busy, setBusy] = useState(false)
  const click = async (): Promise<void> => {
    setBusy(true)
    report(await perform().catch(noticeOf))
    setBusy(false)
  }
  return (
    <button class={kind} disabled={disabled} aria-busy={busy} onClick={() => busy || void click()}>
      {children}
    </button>
  )
}

export function FailureText({
  failure: { message, remedy, paths = [] },
}: {
  failure: Partial<Failure>
}): JSX.Element {
  return (
    <div class="failure">
      <p>{[message, remedy].map(text => text && <span>{shown(text)}</span>)}</p>
      <Lines lines={paths} most={8} />
    </div>
  )
}

export function Lines({ lines, most }: { lines: string[]; most: number }): JSX.Element {
  return (
    <ul class="lines">
      {lines.slice(0, most).map(line => (
        <li>{shown(line)}</li>
      ))}
      {lines.length > most && <li>{t('andMore', lines.length - most)}</li>}
    </ul>
  )
}

/** A shell's line is shown without the call of the shell. */
export function Command({ words }: { words: string }): JSX.Element {
  const line = /^\/bin\/sh -c (?:'((?:[^']|'\\'')*)'?|([^' ]+))$/.exec(words)
  return <code>{shown(line?.[1]?.replaceAll("'\\''", "'") ?? line?.[2] ?? words)}</code>
}

export function Badge({ tone, children }: { tone?: string; children: ComponentChildren }): JSX.Element {
  return <span class={`badge ${tone ?? ''}`}>{children}</span>
}

export function Empty({ title, children }: { title?: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      {title && <h2>{title}</h2>}
      {children}
    </div>
  )
}

export function Waiting({ error }: { error?: Failure }): JSX.Element {
  return <Empty>{error ? <FailureText failure={error} /> : t('loading')}</Empty>
}

export function Dialog({
  onClose,
  children,
}: {
  onClose: () => void
  children: ComponentChildren
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => dialog.current?.showModal(), [])
  return (
    <dialog ref={dialog} onClose={onClose}>
      {children}
    </dialog>
  )
}
