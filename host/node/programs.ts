// Questions that `ysb` and `maintain` answer, so that their logic is not written again here.
import { execFile } from 'node:child_process'
import { type ErrorCode, SandboxError } from './errors'
import type { Installation } from './installation'

/** The `error` of `ysb --json`. */
export interface Failure {
  code: ErrorCode
  message: string
  remedy?: string
  paths?: string[]
}

/** The program's JSON answer, which may have an `error` beside its other members. */
export async function consult<T>(
  installation: Installation,
  program: 'ysb' | 'maintain',
  words: string[],
): Promise<T & { error?: Failure }> {
  await installation.verify()
  const { path } = installation.find(program)
  return new Promise((resolve, reject) => {
    execFile(path, [...words, '--json'], { maxBuffer: Infinity, windowsHide: true }, (cause, answer) => {
      try {
        resolve(JSON.parse(answer) as T & { error?: Failure })
      } catch {
        const code = cause?.signal ? 'role-died' : 'component'
        reject(new SandboxError(code, `${program} gave no answer: ${cause?.message ?? answer}`, { cause }))
      }
    })
  })
}

export function unlessFailed<T>(answer: T & { error?: Failure }): T {
  if (answer.error) throw new SandboxError(answer.error.code, answer.error.message, answer.error)
  return answer
}
