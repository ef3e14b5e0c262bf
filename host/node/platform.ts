// The little in which Windows differs for a host.
const windows = process.platform === 'win32'

/** Whether there is an egress. */
export const lendsNetwork = !windows

/** Roles write `c:\a\b` as `C:/a/b`. */
export function toRolePath(path: string): string {
  return windows ? path.replaceAll('\\', '/').replace(/^[a-z]:/, drive => drive.toUpperCase()) : path
}

export function fromRolePath(path: string): string {
  return windows ? path.replaceAll('/', '\\') : path
}

export function shellArgv(command: string): string[] {
  return windows ? ['cmd.exe', '/d', '/s', '/c', command] : ['/bin/sh', '-c', command]
}
