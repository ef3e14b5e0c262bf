// The main process's side of `window.ycode.app`. See docs/electron.md.
import { join } from 'node:path'
import type { App, Event, IpcMain, IpcMainInvokeEvent, WebContents } from 'electron'
import { type BrokerOperation, checkUuid } from '../broker'
import { Centre } from '../centre'
import * as is from '../checks'
import { SandboxError, ignore } from '../errors'
import { Sandbox } from '../sandbox'
import type { Answer, CallName, Channel, PageStatus } from './api'
import { type Page, Pages } from './pages'

export type { PageApi, PageStatus } from './api'
export { centrePath } from '../centre'
export type { Page } from './pages'

/** For `webPreferences.preload`. */
export const preloadPath = join(__dirname, 'preload.js')

export interface AttachOptions {
  app: Pick<App, 'on' | 'off' | 'quit'>
  ipcMain: Pick<IpcMain, 'handle' | 'removeHandler'>
  /** With the promise of `Sandbox.open`, a page can learn that it failed. */
  sandbox: Sandbox | Promise<Sandbox>
}

export interface Attachment {
  /** Lets a window's top-level frame ask, for as long as it shows this page. */
  trust(contents: WebContents, page: Page): void
  /** Removes the handlers, and leaves the sandbox open. */
  detach(): void
}

interface Handler {
  checks: Record<string, is.Check>
  answer(sandbox: Promise<Sandbox>, page: Page, ...given: never[]): Promise<unknown>
}

async function status(opening: Promise<Sandbox>): Promise<PageStatus> {
  const sandbox = await opening.catch(ignore)
  const { installed, version = null, durable = null } = await (sandbox ?? Sandbox).status()
  return { installed, ready: installed && sandbox !== undefined, version, durable }
}

async function brokerOperation(
  sandbox: Promise<Sandbox>,
  page: Page,
  runId: string,
  requestId: string,
): Promise<BrokerOperation> {
  const operation = await (await sandbox).brokerOperation(runId, requestId)
  // The same answer as for one that never was, so that a page cannot probe for other sessions' ids.
  if (operation.owner.sessionId !== page.sessionId)
    throw new SandboxError('not-found', 'this session has no such operation')
  return operation
}

// One for each window, which holds the revisions that it was shown.
const centres = new WeakMap<Page, Centre>()

async function centre(opening: Promise<Sandbox>, page: Page, name: string, given: unknown): Promise<unknown> {
  if (!page.centre) throw new SandboxError('denied', 'this window was not trusted with the security centre')
  const sandbox = await opening
  if (!centres.has(page)) centres.set(page, new Centre(sandbox, page.centre))
  return centres.get(page)?.call(name, given)
}

const handlers: Record<CallName, Handler> = {
  centre: { checks: { name: is.word, given: is.rule('an array', Array.isArray) }, answer: centre },
  sandboxStatus: { checks: {}, answer: status },
  sandboxBrokerOperation: { checks: { runId: checkUuid, requestId: checkUuid }, answer: brokerOperation },
}

const anObject = is.rule('an object', value => typeof value === 'object' && value !== null)
const checkOptions = is.shape<AttachOptions>({ app: anObject, ipcMain: anObject, sandbox: anObject }, [
  'app',
  'ipcMain',
  'sandbox',
])

/** Answers the preload's calls, and closes the sandbox before the application quits. */
export function attachSandbox(options: AttachOptions): Attachment {
  checkOptions(options, 'options')
  const { app, ipcMain } = options
  const sandbox = Promise.resolve(options.sandbox)
  sandbox.catch(ignore)
  const pages = new Pages()

  async function serve(handler: Handler, event: IpcMainInvokeEvent, given: unknown[]): Promise<Answer> {
    try {
      const page = pages.admit(event)
      is.checkArguments(handler.checks, given)
      return { value: await handler.answer(sandbox, page, ...(given as never[])) }
    } catch (error) {
      if (error instanceof SandboxError) return { error: error.toJSON() }
      throw error
    }
  }

  // Not `before-quit`, since a window can still call the quit off after that.
  function closeFirst(event: Event): void {
    event.preventDefault()
    const closed = sandbox.then(open => open.close()).catch(ignore)
    void closed.then(() => {
      app.off('will-quit', closeFirst)
      // Electron ignores a quit until it has finished with the one that was prevented.
      setImmediate(() => app.quit())
    })
  }

  const channels = Object.entries(handlers).map(([name, handler]) => {
    const channel = `ycode-sandbox:${name}` as Channel
    ipcMain.handle(channel, (event, ...given: unknown[]) => serve(handler, event, given))
    return channel
  })
  app.on('will-quit', closeFirst)

  return {
    trust: (contents, page) => pages.trust(contents, page),
    detach() {
      for (const channel of channels) ipcMain.removeHandler(channel)
      app.off('will-quit', closeFirst)
    },
  }
}
