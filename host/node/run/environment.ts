export function assignments(variables: Readonly<Record<string, string | undefined>> = {}): string[] {
  const list = []
  for (const name of Object.keys(variables)) {
    const value = variables[name]
    if (value !== undefined) list.push(`${name}=${value}`)
  }
  return list
}

let known: string[] = []
let encoded: Buffer[] = []

/** `process.env` as it is now. It is kept as bytes, which are much quicker to put in a frame. */
export function callerEnvironment(): readonly Buffer[] {
  const present = assignments(process.env)
  if (present.length !== known.length || present.some((variable, at) => variable !== known[at])) {
    known = present
    encoded = present.map(variable => Buffer.from(variable))
  }
  return encoded
}
