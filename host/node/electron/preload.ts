// Gives a page `window.ycode`. A sandboxed preload can load nothing but `electron`, so this file
// imports only types from the others.
import { contextBridge, ipcRenderer } from 'electron'
import type { CentreApi } from '../centre/api'
import type { Answer, CallName, Channel, PageApi } from './api'

async function call<T>(name: CallName, ...given: unknown[]): Promise<T> {
  const channel: Channel = `ycode-sandbox:${name}`
  const answer = (await ipcRenderer.invoke(channel, ...given)) as Answer
  // eslint-disable-next-line @typescript-eslint/only-throw-error -- the bridge keeps only an Error's message
  if ('error' in answer) throw answer.error
  return answer.value as T
}

const app: PageApi = {
  sandboxStatus: () => call('sandboxStatus'),
  sandboxBrokerOperation: (runId, requestId) => call('sandboxBrokerOperation', runId, requestId),
}

function relay<T>(name: keyof CentreApi): (...given: unknown[]) => Promise<T> {
  return (...given) => call('centre', name, given)
}

const centre: CentreApi = {
  pulse: relay('pulse'),
  review: relay('review'),
  file: relay('file'),
  commit: relay('commit'),
  merge: relay('merge'),
  discard: relay('discard'),
  history: relay('history'),
  paths: relay('paths'),
  undo: relay('undo'),
  redo: relay('redo'),
  recover: relay('recover'),
  health: relay('health'),
  selfTest: relay('selfTest'),
  cleanUp: relay('cleanUp'),
  policy: relay('policy'),
  checkPolicy: relay('checkPolicy'),
  setPolicy: relay('setPolicy'),
}

contextBridge.exposeInMainWorld('ycode', { app, centre })
