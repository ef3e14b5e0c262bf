// @ts-check
// Loaded through NODE_OPTIONS into each Node of a run on Windows.
'use strict'

// The library is for x64. Electron's pages and Node's permission model refuse addons, and do without it.
try {
  process.dlopen({ exports: {} }, `${__dirname}\\adapter.dll`)
} catch {}
