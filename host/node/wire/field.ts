/** One row of a message's table. */
export interface Field {
  wire: string
  name: string
  kind: 'bool' | 'uint' | 'int' | 'time' | 'enum' | 'text' | 'bytes' | 'texts' | 'struct'
  bound: number
  /** An enum's first value, or a struct's table. */
  detail: string
}
