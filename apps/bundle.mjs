// Bundles a program with its libraries, so that they are no dependencies of the package, and puts their
// licences beside it. Usage: bundle.mjs node|browser ENTRY OUTPUT
import { build } from 'esbuild'
import { readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const [platform, entry, outfile] = process.argv.slice(2)
const { metafile } = await build({
  entryPoints: [entry],
  outfile,
  platform,
  target: platform === 'node' ? 'node18' : 'es2022',
  external: ['ycode-sandbox'],
  bundle: true,
  minify: platform !== 'node',
  metafile: true,
  logLevel: 'warning',
})

const folders = Object.keys(metafile.inputs).map(file => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0])
const notices = [...new Set(folders.filter(Boolean))].sort().map(folder => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  const texts = readdirSync(folder).filter(file => /^(licen[cs]e|notice)/i.test(file))
  return [
    `${name} ${version} (${license})`,
    ...texts.map(file => readFileSync(join(folder, file), 'utf8')),
  ].join('\n\n')
})
writeFileSync(`${outfile}.licenses.txt`, notices.join('\n\n'))
