// Gives a page `window.ycode.app`. A sandboxed preload can load nothing but `electron`, so this file
// imports only types from the others.
import { contextBridge, ipcRenderer } from 'electron'
import type { Answer, Channel, PageApi } from './api'

async function call<Name extends keyof PageApi>(
  name: Name,
  ...given: Parameters<PageApi[Name]>
): Promise<Awaited<ReturnType<PageApi[Name]>>> {
  const channel: Channel = `ycode-sandbox:${name}`
  const answer = (await ipcRenderer.invoke(channel, ...given)) as Answer
  // eslint-disable-next-line @typescript-eslint/only-throw-error -- the bridge keeps only an Error's message
  if ('error' in answer) throw answer.error
  return answer.value as Awaited<ReturnType<PageApi[Name]>>
}

const app: PageApi = {
  sandboxStatus: () => call('sandboxStatus'),
  sandboxBrokerOperation: (runId, requestId) => call('sandboxBrokerOperation', runId, requestId),
}

contextBridge.exposeInMainWorld('ycode', { app })
