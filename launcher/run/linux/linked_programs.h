// A directory on PATH often holds only links, to programs that were unpacked somewhere else.
#pragma once

#include "common/store/site.h"
#include "common/wire/messages.h"

// What else the view needs for the links in the plan's toolchains: each program that is not in it yet, and
// its installation if it has one. Nothing that the policy hides is among them.
sb_texts linked_programs_find(sb_arena *arena, const sb_site *site, const sb_view_plan *plan);
