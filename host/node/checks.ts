// Checks of what a caller passes, which may come from plain JavaScript or from a model.
import { inspect, types } from 'node:util'
import { SandboxError } from './errors'

/** Throws a `usage` error that has `name` in it. */
export type Check = (value: unknown, name: string) => void

export function wrong(name: string, wanted: string, value: unknown): SandboxError {
  const shown = inspect(value, { depth: 0, maxStringLength: 40, maxArrayLength: 3, breakLength: Infinity })
  return new SandboxError('usage', `${name} must be ${wanted}, not ${shown}`)
}

export function rule(wanted: string, holds: (value: unknown) => boolean): Check {
  return (value, name) => {
    if (!holds(value)) throw wrong(name, wanted, value)
  }
}

/** By its tag, since an object from another realm has another prototype. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]'
}

export function isText(value: unknown): value is string {
  return typeof value === 'string' && !value.includes('\0')
}

export function isData(value: unknown): value is string | Uint8Array {
  return typeof value === 'string' || types.isUint8Array(value)
}

export const flag = rule('true or false', value => typeof value === 'boolean')
export const callback = rule('a function', value => typeof value === 'function')
export const text = rule('a string without NUL', isText)
export const word = rule('a string that is not empty and has no NUL', value => isText(value) && value !== '')
export const data = rule('a string or a Buffer', isData)

export function textUpTo(bytes: number): Check {
  return rule(
    `a string of at most ${bytes} bytes, without NUL`,
    value => isText(value) && Buffer.byteLength(value) <= bytes,
  )
}

export function integer(least: number, most: number): Check {
  return rule(
    `an integer from ${least} to ${most}`,
    value => Number.isInteger(value) && (value as number) >= least && (value as number) <= most,
  )
}

export function listOf(item: Check, least = 0): Check {
  return (value, name) => {
    if (!Array.isArray(value) || value.length < least)
      throw wrong(name, least ? 'an array that is not empty' : 'an array', value)
    for (let i = 0; i < value.length; i++) item(value[i], `${name}[${i}]`)
  }
}

/** An object with no keys but these. One that is undefined counts as left out. */
export function shape<T>(members: { [Key in keyof T]-?: Check }, required: (keyof T & string)[] = []): Check {
  const checks = new Map<string, Check>(Object.entries(members))
  return (value, name) => {
    if (!isRecord(value)) throw wrong(name, 'an object', value)
    for (const key of Object.keys(value)) {
      const check = checks.get(key)
      if (!check)
        throw new SandboxError('usage', `${name}.${key} is unknown`, {
          remedy: `Use one of: ${[...checks.keys()].join(', ')}.`,
        })
      if (value[key] !== undefined) check(value[key], `${name}.${key}`)
    }
    for (const key of required)
      if (value[key] === undefined) throw new SandboxError('usage', `${name}.${key} is missing`)
  }
}

/** One check for each argument. A page may pass no others. */
export function checkArguments(checks: Record<string, Check>, given: unknown[]): void {
  const expected = Object.entries(checks)
  if (given.length > expected.length) throw new SandboxError('usage', 'there are too many arguments')
  expected.forEach(([name, check], at) => check(given[at], name))
}
