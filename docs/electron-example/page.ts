declare const ycode: { app: import('ycode-sandbox/electron').PageApi }

void ycode.app.sandboxStatus().then(status => {
  document.getElementById('status')?.append(JSON.stringify(status, null, 2))
})
