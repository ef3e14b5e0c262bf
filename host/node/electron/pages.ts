// Which frames are the application's own.
import type { IpcMainInvokeEvent, WebContents } from 'electron'
import type { CentreOptions } from '../centre'
import * as is from '../checks'
import { SandboxError } from '../errors'

export interface Page {
  /** What the window loads. For a `file:` URL only that file is trusted, and otherwise its origin. */
  url: string
  /** The page sees only the work whose `owner.sessionId` this is. */
  sessionId: string
  /** Also lets it be the security centre, which sees every session's work, and commits and undoes. */
  centre?: CentreOptions
}

/** Undefined for a URL such as `data:` or `about:blank`, whose content could be anyone's. */
function siteOf(address: string): string | undefined {
  try {
    const { protocol, host, pathname } = new URL(address)
    if (protocol === 'file:') return `file://${host}${pathname}`
    return host ? `${protocol}//${host}` : undefined
  } catch {
    return undefined
  }
}

const checkPage = is.shape<Page>(
  {
    url: is.rule('a file: URL, or one with a host', url => is.isText(url) && siteOf(url) !== undefined),
    sessionId: is.word,
    centre: is.shape<CentreOptions>({ confirmPolicy: is.callback }),
  },
  ['url', 'sessionId'],
)

/** @internal */
export class Pages {
  private readonly trusted = new WeakMap<WebContents, Page>()

  trust(contents: WebContents, page: Page): void {
    checkPage(page, 'page')
    this.trusted.set(contents, { ...page })
  }

  /** Call it before anything is awaited: after a navigation, the event's frame is another. */
  admit({ sender, senderFrame }: IpcMainInvokeEvent): Page {
    const page = this.trusted.get(sender)
    if (
      page &&
      senderFrame &&
      senderFrame === sender.mainFrame &&
      siteOf(senderFrame.url) === siteOf(page.url)
    )
      return page
    throw new SandboxError('denied', "only the application's own top-level frame may ask this")
  }
}
