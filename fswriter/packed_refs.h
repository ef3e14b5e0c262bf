// `git gc` and `git pack-refs` move a ref from its own file into `packed-refs`. A file of its own overrides
// that, so an undo or a redo can still put an earlier file back. It cannot take a line out of `packed-refs`.
#pragma once

#include "fswriter/pass.h"

// Where the file that an entry replaces has been packed, makes the entry create one instead. The absent state
// keeps the file's digest, and from then on holds only while the ref is packed with that value.
// Also skips the reflogs that git has shortened.
void packed_refs_accept(sb_pass *pass);
// False if the entry relies on a packed value that has changed.
bool packed_refs_hold(const sb_pass *pass, const pass_entry *entry);
// Gives a conflict its own words if packing caused it.
SB_RESULT packed_refs_explain(const sb_pass *pass, sb_error conflict);
