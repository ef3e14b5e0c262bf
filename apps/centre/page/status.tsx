import type { JSX } from 'preact'
import { useContext, useState } from 'preact/hooks'
import type { SelfTest } from 'ycode-sandbox'
import type { Health } from 'ycode-sandbox/centre'
import { shown } from '../../common/text'
import { api } from './api'
import { useAnswer } from './hooks'
import { Action, Badge, FailureText, Lines, Shell, Waiting } from './parts'
import { size, t } from './words'

function Facts({ facts }: { facts: [name: string, value: string | string[] | boolean][] }): JSX.Element {
  const words = (value: string | string[] | boolean): string =>
    typeof value === 'boolean' ? t(value ? 'yes' : 'no') : [value].flat().join(', ') || t('none')
  return <dl>{facts.map(([name, value]) => [<dt>{name}</dt>, <dd>{shown(words(value))}</dd>])}</dl>
}

function Isolation({ isolation }: Pick<Health, 'isolation'>): JSX.Element {
  if (typeof isolation === 'string') return <FailureText failure={{ message: isolation }} />
  return (
    <Facts
      facts={[
        [t('view'), isolation.view],
        [t('network'), isolation.network],
        [t('namespaces'), isolation.namespaces],
        ['Landlock', isolation.landlockAbi ? `ABI ${isolation.landlockAbi}` : false],
        ['seccomp', isolation.seccomp],
        [t('hardLimits'), isolation.hardLimits],
        [t('polledLimits'), isolation.bestEffortLimits],
      ]}
    />
  )
}

function Components({ status }: Pick<Health, 'status'>): JSX.Element {
  const { installed, components = [], error } = status
  return (
    <>
      <p>
        <Badge tone={installed ? 'good' : 'bad'}>
          {installed ? t('intact', components.length) : t('notIntact')}
        </Badge>
      </p>
      {error && <FailureText failure={error} />}
      <Facts facts={[[t('version'), status.version ?? '']]} />
      <p class="faint">{components.map(each => each.name).join(' · ')}</p>
      {status.caveat && <p class="banner warn">{status.caveat}</p>}
    </>
  )
}

function Trial(): JSX.Element {
  const [result, setResult] = useState<SelfTest>()
  return (
    <>
      <p class="faint">{t('selfTestHint')}</p>
      <ul class="steps">
        {result?.steps.map(({ state, claim }) => (
          <li class={state}>
            <b aria-label={state}>{{ passed: '✓', failed: '✕', skipped: '–' }[state]}</b> {claim}
          </li>
        ))}
      </ul>
      {result?.error && <FailureText failure={result.error} />}
      <Action
        perform={() =>
          api
            .selfTest()
            .then(setResult)
            .then(() => undefined)
        }
      >
        {t('runSelfTest')}
      </Action>
    </>
  )
}

function Disk({ health: { undoBytes, draftBytes, leftovers, status } }: { health: Health }): JSX.Element {
  return (
    <>
      <Facts
        facts={[
          [t('drafts'), size(draftBytes)],
          [t('undoCopies'), size(undoBytes)],
          [t('durable'), status.durable === true],
          [t('leftovers'), String(leftovers.length || '')],
        ]}
      />
      <Lines lines={leftovers.map(({ what, name, reason }) => `${what} ${name}: ${reason}`)} most={5} />
      <Action perform={() => api.cleanUp().then(({ length }) => ({ title: t('cleaned', length) }))}>
        {t('cleanUp')}
      </Action>
    </>
  )
}

export function Status(): JSX.Element {
  const { value: health, error } = useAnswer(() => api.health(), [useContext(Shell).epoch])
  if (!health) return <Waiting error={error} />
  const cards = {
    isolation: <Isolation isolation={health.isolation} />,
    disk: <Disk health={health} />,
    selfTest: <Trial />,
    components: <Components status={health.status} />,
  }
  return (
    <div class="cards">
      {Object.entries(cards).map(([name, content]) => (
        <section>
          <h2>{t(name as keyof typeof cards)}</h2>
          {content}
        </section>
      ))}
    </div>
  )
}
