// Runs a command in a project, and asks before its changes are committed.
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { BrowserWindow, Menu, app, dialog, ipcMain } from 'electron'
import { Sandbox } from 'ycode-sandbox'
import { attachSandbox, preloadPath } from 'ycode-sandbox/electron'

const sessionId = randomUUID()

async function runCommand(sandbox: Sandbox, window: BrowserWindow): Promise<void> {
  const { draft } = await sandbox.run({ command: 'echo hello> hello.txt', owner: { sessionId } })
  if (!draft) return
  const { response } = await dialog.showMessageBox(window, {
    message: 'Commit these changes?',
    detail: await draft.diff(),
    buttons: ['Discard', 'Commit'],
    cancelId: 0,
  })
  await (response === 1 ? draft.commit() : draft.discard())
}

function showError(error: unknown): void {
  dialog.showErrorBox('YCode Sandbox', String(error))
}

async function main(): Promise<void> {
  await app.whenReady()
  const [workspace] = (await dialog.showOpenDialog({ properties: ['openDirectory'] })).filePaths
  if (!workspace) return app.quit()

  const sandbox = Sandbox.open({ workspace, stateRoot: join(app.getPath('userData'), 'sandbox') })
  const attachment = attachSandbox({ app, ipcMain, sandbox })

  const window = new BrowserWindow({ webPreferences: { preload: preloadPath } })
  const url = pathToFileURL(join(__dirname, '../index.html')).href
  attachment.trust(window.webContents, { url, sessionId })

  const click = (): void => void sandbox.then(open => runCommand(open, window)).catch(showError)
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([{ label: 'Agent', submenu: [{ label: 'Run a command', click }] }]),
  )
  await window.loadURL(url)
}

main().catch(showError)
