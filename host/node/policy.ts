// A policy, as bytes for the roles to parse.
import { createReadStream } from 'node:fs'
import { resolve } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { types } from 'node:util'
import { isRecord, isText, rule } from './checks'
import { SandboxError, messageOf } from './errors'
import { boundOf } from './wire/codec'
import type { Received } from './wire/messages'

/** See docs/policy.md. */
export interface Policy {
  $schema?: string
  preset?: 'default' | 'strict'
  filesystem?: { denyRead?: string[]; allowRead?: string[]; denyWrite?: string[] }
  network?: { allowedDomains?: string[]; deniedDomains?: string[] }
  runtimes?: string[]
  devices?: string[]
  env?: { pass?: string[]; set?: Record<string, string> }
  limits?: Record<string, number>
  history?: { days?: number; bytes?: number }
  [setting: string]: unknown
}

/** A policy, the path of a policy file, or the bytes of one. */
export type GivenPolicy = Policy | string | Uint8Array

/** @internal */
export interface PolicySource {
  name: string
  json: Buffer
}

/** @internal A new object for each `setPolicy`, so that an approval can tell which one it was given under. */
export interface PolicyInForce {
  source: PolicySource
  fingerprint: string
  timeoutMs: number
  network: Received['network_rules']
}

/** @internal */
export const checkPolicy = rule(
  'an object, or the path or the bytes of a policy file',
  value => isRecord(value) || types.isUint8Array(value) || (isText(value) && value !== ''),
)

// JSON.stringify would leave out a function, and make {} of a Set or a RegExp, without a word.
function onlyJson(key: string, value: unknown): unknown {
  const simple = value === null || ['undefined', 'string', 'number', 'boolean'].includes(typeof value)
  if (simple || Array.isArray(value) || isRecord(value)) return value
  throw new Error(`"${key}" is no JSON value`)
}

/** @internal An object is read at once, so that a later change to it has no effect. */
export async function readPolicy(policy: GivenPolicy): Promise<PolicySource> {
  const most = boundOf('policy_source', 'json')
  try {
    const name = typeof policy === 'string' ? resolve(policy) : types.isUint8Array(policy) ? 'text' : 'object'
    const json =
      typeof policy === 'string'
        ? await buffer(createReadStream(name, { end: most }))
        : Buffer.from(
            types.isUint8Array(policy) ? policy : new TextEncoder().encode(JSON.stringify(policy, onlyJson)),
          )
    if (json.length > most) throw new Error(`it is longer than ${most} bytes`)
    return { name, json }
  } catch (cause) {
    throw new SandboxError('policy', `the policy is unreadable: ${messageOf(cause)}`, { cause })
  }
}
