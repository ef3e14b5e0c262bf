// Why a run can or cannot use a path. The verdicts are the survey's and the rules' own; this only
// traces them back to their causes.
#pragma once

#include "common/paths/policy.h"
#include "launcher/draft/survey.h"

typedef struct {
    sb_arena *arena;
    const sb_site *site;
    sb_parsed_policy policy;
    sb_rules rules;
    sb_survey survey;
    sb_view_plan plan; // only its environment, toolchains and caches
} explainer;

// Both fill in `verdict`, `rule`, `pattern`, `source` and `reason`.
// The path is relative to the workspace.
void explain_inside(const explainer *self, const char *path, bool is_directory, sb_explanation *answer);
// The path is absolute, with no link among its parents.
// Corrects the answer for the target of a link in a toolchain, which the launcher shows if it is a program.
void explain_linked_program(const explainer *self, sb_explanation *answer);
void explain_outside(const explainer *self, const char *path, sb_explanation *answer);
