import {
  type VirtualItem,
  Virtualizer,
  elementScroll,
  observeElementOffset,
  observeElementRect,
} from '@tanstack/virtual-core'
import type { RefObject } from 'preact'
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { Failure } from 'ycode-sandbox'

export function useRedraw(): () => void {
  const [, set] = useState({})
  return () => set({})
}

/** Asks again when an input changes, and with `everyMs` while the page is visible. Late answers are dropped. */
export function useAnswer<T>(
  ask: () => Promise<T>,
  inputs: unknown[],
  everyMs?: number,
): { value?: T; error?: Failure } {
  const [answer, setAnswer] = useState<{ value?: T; error?: Failure }>({})
  useEffect(() => {
    let current = true
    let timer: number | undefined
    const again = (): void => {
      if (current && everyMs) timer = window.setTimeout(() => (document.hidden ? again() : fetch()), everyMs)
    }
    const fetch = (): void =>
      void ask()
        .then(
          value => current && setAnswer({ value }),
          (error: unknown) => current && setAnswer(last => ({ ...last, error: error as Failure })),
        )
        .then(again)
    fetch()
    return () => {
      current = false
      clearTimeout(timer)
    }
  }, inputs)
  return answer
}

/** Only the rows in sight are in the document. */
export function useRows(
  count: number,
  height: number,
): {
  scroller: RefObject<HTMLDivElement | null>
  list: Virtualizer<HTMLDivElement, Element>
  items: VirtualItem[]
} {
  const scroller = useRef<HTMLDivElement>(null)
  const redraw = useRedraw()
  const options = {
    count,
    overscan: 12,
    estimateSize: () => height,
    getScrollElement: () => scroller.current,
    observeElementRect,
    observeElementOffset,
    scrollToFn: elementScroll,
    onChange: redraw,
  }
  const [list] = useState(() => new Virtualizer<HTMLDivElement, Element>(options))
  list.setOptions(options)
  useLayoutEffect(() => list._didMount(), [])
  useLayoutEffect(() => list._willUpdate())
  return { scroller, list, items: list.getVirtualItems() }
}
