// Whatever a tool says fills the agent's context, so all of it is bounded, and says where it was cut.

export function headAndTail(text: string, most: number): string {
  if (text.length <= most) return text
  const head = text.slice(0, most / 2).replace(/[\ud800-\udbff]$/, '')
  const tail = text.slice(-most / 2).replace(/^[\udc00-\udfff]/, '')
  return `${head}\n[the middle is cut]\n${tail}`
}

export function firstOf(lines: string[], most: number): string[] {
  const kept = lines
    .slice(0, most)
    .map(line => (line.length > 400 ? headAndTail(line, 300).replaceAll('\n', '') : line))
  return lines.length > most ? [...kept, `[and ${lines.length - most} more]`] : kept
}
