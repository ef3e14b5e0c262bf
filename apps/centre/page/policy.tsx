import type { JSX } from 'preact'
import { useContext, useState } from 'preact/hooks'
import { api } from './api'
import { useAnswer } from './hooks'
import { Action, Badge, FailureText, Shell, Waiting } from './parts'
import { t } from './words'

const EXAMPLE = `{
  "preset": "default",
  "filesystem": {
    "denyRead": ["secrets/"],
    "allowRead": ["~/sdk"],
    "denyWrite": ["Cargo.lock"]
  },
  "network": {
    "allowedDomains": ["*.example.org"]
  },
  "env": { "pass": ["CI"] },
  "limits": { "timeoutMs": 600000 }
}`

// An edit outlives a look at another tab.
let unsaved: { text: string; base: string } | undefined

export function Policy(): JSX.Element {
  const [edit, setShownEdit] = useState(unsaved)
  const setEdit = (next?: typeof unsaved): void => setShownEdit((unsaved = next))
  const { value: policy, error } = useAnswer(() => api.policy(), [useContext(Shell).epoch], 2000)
  const text = edit?.text ?? policy?.text ?? '{}'
  const check = useAnswer(() => api.checkPolicy(text), [text])
  if (!policy) return <Waiting error={error} />
  const base = edit?.base ?? policy.text
  const save = async (): Promise<{ title: string }> => {
    await api.setPolicy(text, base)
    setEdit()
    return { title: t('saved') }
  }
  return (
    <div class="cards policy">
      <section>
        <h2>{t('policy')}</h2>
        <p class="faint">{t(policy.editable ? 'policyHint' : 'readOnly')}</p>
        <textarea
          aria-label={t('policy')}
          aria-invalid={Boolean(check.error)}
          spellcheck={false}
          readOnly={!policy.editable}
          value={text}
          onInput={event => setEdit({ text: event.currentTarget.value, base })}
        />
        <footer>
          <div role="status">
            {check.error ? <FailureText failure={check.error} /> : <Badge tone="good">{t('valid')}</Badge>}
          </div>
          <button disabled={!edit} onClick={() => setEdit()}>
            {t('revert')}
          </button>
          <Action kind="primary" disabled={!edit || Boolean(check.error)} perform={save}>
            {t('save')}
          </Action>
        </footer>
      </section>
      <section>
        <h2>{t('example')}</h2>
        <pre>{EXAMPLE}</pre>
      </section>
    </div>
  )
}
