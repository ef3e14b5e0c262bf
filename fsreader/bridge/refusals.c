#include "fsreader/bridge/refusals.h"

#include "common/base/text.h"
#include "common/paths/policy.h"
#include "fsreader/read/lookup.h"

#include <jansson.h>
#include <stdlib.h>

// The journal has them all.
enum { REFUSALS_MAX = 20 };

static void note(refusal_list *list, sb_denial denial)
{
    SB_EACH(each, list->denials)
        if (text_equal(each->message, denial.message))
            return;
    if (list->denials.count == REFUSALS_MAX)
        denial = (sb_denial){"denied", "the bridge refused more than these", "",
                             "`ysb maintain broker-operation RUN` lists every operation of a run."};
    sb_arena *arena = &list->arena;
    if (list->denials.count <= REFUSALS_MAX)
        SB_PUSH(arena, &list->denials,
                (sb_denial){denial.code, arena_text(arena, denial.message), arena_text(arena, denial.policy),
                            arena_text(arena, denial.remedy)});
}

sb_error refusals_limit(refusal_list *list, const char *what, read_limit limit)
{
    SB_SCOPED_ARENA arena = {0};
    sb_denial denial = policy_limit_passed(&arena, arena_format(&arena, "the bridge refused %s", what),
                                           limit.setting, limit.most);
    note(list, denial);
    return error_remedy(error_new(SB_LIMIT, "%s", denial.message), "%s", denial.remedy);
}

// "" if JSON cannot spell the path, or a message cannot hold it.
static const char *exemption_of(sb_arena *arena, const char *path)
{
    const char *pattern = arena_format(arena, ".%s", pattern_of_path(arena, path));
    json_object_seed(1);
    json_auto_t *policy = json_pack("{s{s[s]}}", "filesystem", "allowRead", pattern);
    char text[SB_WORDS_MAX / 2];
    size_t size = policy ? json_dumpb(policy, text, sizeof text, 0) : 0;
    return arena_copy(arena, text, size <= sizeof text ? size : 0);
}

void refusals_add(refusal_list *list, const read_view *view, const char *path, sb_error error)
{
    SB_SCOPED_ARENA arena = {0};
    sb_denial denial = {error_names[error->code],
                        arena_format(&arena, "the bridge refused a read: %s", error->message), "",
                        error->remedy};
    if (error->code == SB_HIDDEN)
        denial.policy = exemption_of(&arena, lookup_hidden_source(view, &arena, path));
    if (*denial.policy)
        denial.remedy = arena_format(&arena, "To allow it, put %s in the policy.", denial.policy);
    note(list, denial);
}

sb_error refusals_send(refusal_list *list, sb_channel *host)
{
    while (list->sent < list->denials.count)
        SB_TRY(SB_SEND(host, &list->denials.items[list->sent++]));
    return SB_OK;
}
