import { resolve } from 'node:path'
import { shape, word } from './checks'
import { Installation } from './installation'
import { fromRolePath } from './platform'
import { consult, unlessFailed } from './programs'

export interface Places {
  workspace: string
  stateRoot: string
  home: string
  /** The user's policy file, if there is one. */
  policy: string | null
  /** Where that file is, or would be. */
  policyPlace: string
}

export interface PlaceOptions {
  workspace?: string
  stateRoot?: string
  /** A tree of executables, as `make install` lays it out, to use instead of the package's own. */
  installation?: string
}

/** @internal */
export const placeChecks = { workspace: word, stateRoot: word, installation: word }
const checkOptions = shape<PlaceOptions>(placeChecks)

/** @internal */
export async function settlePlaces(installation: Installation, given: PlaceOptions): Promise<Places> {
  const words = ['where']
  if (given.workspace) words.push('--workspace', resolve(given.workspace))
  if (given.stateRoot) words.push('--state-root', resolve(given.stateRoot))
  const found = unlessFailed(await consult<Places>(installation, 'ysb', words))
  return {
    workspace: fromRolePath(found.workspace),
    stateRoot: fromRolePath(found.stateRoot),
    home: fromRolePath(found.home),
    policy: found.policy && fromRolePath(found.policy),
    policyPlace: fromRolePath(found.policyPlace),
  }
}

/** The places that `ysb` would use in the current directory, given these options. */
export async function findPlaces(options: PlaceOptions = {}): Promise<Places> {
  checkOptions(options, 'options')
  return settlePlaces(await Installation.open(options.installation), options)
}
