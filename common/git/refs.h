// Refs, loose and packed. A repository that keeps them in a reftable appears to have none.
#pragma once

#include "common/git/reader.h"

// The first line of a small file; "" if there is none.
const char *git_read_line(git_reader *reader, const char *directory, const char *name);
// Finds the repository of a workspace directory that has a `.git`. False if that leads out of reach.
bool git_locate(git_reader *reader, const sb_site *site, const char *directory);
// What HEAD or a full ref name leads to.
git_id git_ref_read(git_reader *reader, const char *name);
git_id git_ref_read_packed(git_reader *reader, const char *name);

// Sees the packed refs in their order, until it returns false.
typedef bool (*git_ref_visitor)(void *context, const char *name, git_id id);
void git_packed_refs_each(git_reader *reader, git_ref_visitor visit, void *context);
