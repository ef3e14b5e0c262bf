// Every word of the page, in English and Simplified Chinese. What the roles say stays in English.
import { preference } from './preferences'

const WORDS = {
  review: ['Review', '审阅'],
  history: ['History', '历史'],
  status: ['Status', '状态'],
  policy: ['Policy', '策略'],
  centre: ['Security centre', '安全中心'],
  otherLanguage: ['中文', 'English'],
  theme: ['Switch between light and dark', '切换浅色或深色'],
  close: ['Close', '关闭'],
  cancel: ['Cancel', '取消'],
  loading: ['Loading…', '正在加载…'],
  offline: ['The sandbox does not answer', '沙箱没有响应'],
  failed: ['That did not work', '操作未成功'],
  conflict: [
    'Someone has edited these meanwhile. Nothing was changed.',
    '这些内容已被他人修改，未做任何更改。',
  ],
  'stale-approval': [
    'This is no longer what you reviewed. Nothing was changed.',
    '内容已与你审阅的不同，未做任何更改。',
  ],
  needsRecovery: [
    'A transaction did not finish, so the workspace may be half changed.',
    '有事务未完成，工作区可能只更改了一部分。',
  ],
  recover: ['Recover', '恢复'],
  recovered: ['The workspace is whole again', '工作区已恢复完整'],

  drafts: ['Drafts', '草稿'],
  noDrafts: ['Nothing to review', '没有待审阅的内容'],
  noDraftsHint: [
    'When a sandboxed command changes files, its draft appears here.',
    '沙箱中的命令更改文件后，草稿会显示在这里。',
  ],
  changes: ['Changes', '更改'],
  nChanges: ['{} change{s}', '{} 项更改'],
  all: ['All {}', '全部 {}'],
  nDeleted: ['{} deleted', '删除 {} 项'],
  nHeld: ['{} held', '受控 {} 项'],
  held: ['held', '受控'],
  hidden: ['hidden', '已隐藏'],
  denied: ['denied', '禁止'],
  damaged: ['damaged', '已损坏'],
  create: ['new', '新建'],
  update: ['changed', '修改'],
  delete: ['deleted', '删除'],
  keys: ['↑ ↓ move · ← → fold · Space ticks', '↑ ↓ 移动 · ← → 折叠 · 空格勾选'],
  everything: ['Tick everything', '全部勾选'],
  include: ['Include {}', '包含 {}'],
  heldWhy: [
    'This path can make your own tools run code later, or expose a secret. Read it closely.',
    '此路径可能让你的工具日后执行代码或泄露机密，请仔细阅读。',
  ],
  barredWhy: ['The policy does not let this path be committed.', '策略不允许提交此路径。'],
  hardLinked: ['Its other hard links keep the old content.', '它的其他硬链接会保留旧内容。'],
  renamedFrom: ['renamed from {}', '由 {} 重命名'],
  renamedTo: ['renamed to {}', '已重命名为 {}'],
  mode: ['mode {}', '权限 {}'],
  symlink: ['symlink', '符号链接'],
  directory: ['A directory with {} change{s}', '目录，含 {} 项更改'],
  noText: [
    'No text to show: it is binary or empty, or only its mode changed.',
    '没有可显示的文本：文件为二进制或空文件，或只改了权限。',
  ],
  sameContent: ['Its content is the same as before.', '内容与之前相同。'],
  tooLarge: ['Too large to show here. Use ysb diff.', '文件过大，无法在此显示。请使用 ysb diff。'],
  before: ['Before', '之前'],
  after: ['After', '之后'],
  moreCharacters: ['show {} more', '再显示 {} 个字符'],
  noNewline: ['no line end', '末尾无换行'],
  moved: ['This draft has changed since you opened it.', '此草稿在你打开后已有变化。'],
  reload: ['Review it again', '重新审阅'],
  ticked: ['{} ticked', '已勾选 {}'],
  revision: ['revision {}', '版本 {}'],
  allowHeld: ['I have read the {} held path{s}', '我已阅读 {} 个受控路径'],
  commit: ['Commit', '提交'],
  merge: ['Merge my edits', '合并我的修改'],
  discard: ['Discard', '丢弃'],
  discardAsk: [
    'Discard this draft and its {} change{s}? That cannot be undone.',
    '丢弃此草稿及其 {} 项更改？此操作无法撤销。',
  ],
  committed: ['committed', '已提交'],
  committedN: ['Committed {} change{s}', '已提交 {} 项更改'],
  merged: ['Your edits are merged into the draft. Review it again.', '你的修改已合并到草稿，请重新审阅。'],
  overlaps: ['These overlap with your edits, and still conflict', '以下内容与你的修改重叠，仍有冲突'],

  noHistory: ['Nothing has run here yet', '这里还没有运行记录'],
  onlyTransactions: ['Only transactions', '只看事务'],
  earlier: ['Show earlier', '显示更早的记录'],
  undo: ['Undo', '撤销'],
  redo: ['Redo', '重做'],
  undone: ['undone', '已撤销'],
  aborted: ['rolled back', '已回滚'],
  expired: ['expired', '已过期'],
  'recovery-required': ['needs recovery', '需要恢复'],
  exited: ['exit {}', '退出码 {}'],
  'timed-out': ['timed out', '已超时'],
  cancelled: ['cancelled', '已取消'],
  'run-failed': ['could not run', '未能运行'],
  stopped: ['stopped by the sandbox', '被沙箱终止'],
  unknown: ['running, or unknown', '运行中或结果未知'],
  refused: ['{} refused', '{}被拒绝'],
  andMore: ['and {} more', '另有 {} 项'],

  components: ['Components', '组件'],
  intact: ['All {} match the manifest', '全部 {} 个与清单一致'],
  notIntact: ['The installation is damaged, so nothing runs', '安装已损坏，无法运行'],
  version: ['Version', '版本'],
  isolation: ['Isolation in force', '当前隔离'],
  view: ['View', '视图'],
  namespaces: ['Namespaces', '命名空间'],
  network: ['Network', '网络'],
  hardLimits: ['Hard limits', '硬性限制'],
  polledLimits: ['Polled limits', '轮询限制'],
  none: ['none', '无'],
  yes: ['yes', '是'],
  no: ['no', '否'],
  selfTest: ['Self-test', '自检'],
  selfTestHint: [
    'Tries each guarantee for real, in a temporary project.',
    '在临时项目中实际验证每一项保证。',
  ],
  runSelfTest: ['Run the self-test', '运行自检'],
  disk: ['Disk', '磁盘'],
  undoCopies: ['Undo copies', '撤销副本'],
  durable: ['Survives power loss', '可承受断电'],
  leftovers: ['Expired or left over', '过期或残留'],
  cleanUp: ['Clean up', '清理'],
  cleaned: ['Removed {} item{s}', '已移除 {} 项'],

  policyHint: [
    'What commands may see and reach. Saving voids every review that is open.',
    '命令可以查看和访问的范围。保存后，所有未完成的审阅都会失效。',
  ],
  readOnly: ['This application does not let a page edit the policy.', '此应用不允许在页面中编辑策略。'],
  valid: ['The policy is valid', '策略有效'],
  save: ['Save', '保存'],
  revert: ['Revert', '还原'],
  saved: ['The new policy is in force', '新策略已生效'],
  example: ['Example', '示例'],
} satisfies Record<string, [english: string, chinese: string]>

export type Word = keyof typeof WORDS

export function isWord(text: string): text is Word {
  return Object.hasOwn(WORDS, text)
}

export function t(word: Word, value: string | number = ''): string {
  const language = preference('language')
  const text = typeof value === 'number' ? value.toLocaleString(language) : value
  return WORDS[word][language === 'zh-CN' ? 1 : 0]
    .replace('{s}', value === 1 ? '' : 's')
    .replace('{}', () => text)
}

/** The system's way of writing times, if that is in the page's language. */
function locale(): string {
  const language = preference('language')
  return navigator.language.startsWith(language) ? navigator.language : language
}

export function when(time: string | null): string {
  const today = time && new Date(time).toDateString() === new Date().toDateString()
  const style = today
    ? ({ timeStyle: 'medium' } as const)
    : ({ dateStyle: 'medium', timeStyle: 'short' } as const)
  return time ? new Date(time).toLocaleString(locale(), style) : ''
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 3)
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB'][power] ?? ''}`
}
