// The system's choice of language and colours, until the person makes their own.

const CHOICES = { language: ['en', 'zh-CN'], theme: ['light', 'dark'] } as const
type Name = keyof typeof CHOICES

const second: Record<Name, boolean> = {
  language: (localStorage.getItem('ycode-language') ?? navigator.language).startsWith('zh'),
  theme:
    (localStorage.getItem('ycode-theme') ??
      (matchMedia('(prefers-color-scheme: dark)').matches && 'dark')) === 'dark',
}

export function preference(name: Name): string {
  return CHOICES[name][second[name] ? 1 : 0]
}

export function applyPreferences(): void {
  document.documentElement.lang = preference('language')
  document.documentElement.dataset.theme = preference('theme')
}

export function switchPreference(name: Name): void {
  second[name] = !second[name]
  localStorage.setItem(`ycode-${name}`, preference(name))
  applyPreferences()
}
