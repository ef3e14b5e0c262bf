#include "host/core/writing.h"

#include "common/base/text.h"
#include "host/core/group.h"
#include "host/core/progress.h"
#include "host/core/show.h"

#include <inttypes.h>

static unsigned action_of(sb_message request)
{
    return SB_AS(undo, request) ? ACTION_UNDO : SB_AS(redo, request) ? ACTION_REDO : ACTION_COMMIT;
}

// The outcome was recorded before it was sent, so nothing that follows it can take it back.
static SB_RESULT receive_outcome(sb_group *group, sb_outcome *outcome)
{
    sb_arena *arena = &group->host->arena;
    sb_message item;
    SB_TRY(group_next(group, ROLE_FSWRITER, arena, SB_ALLOWED(outcome_schema), &item));
    if (!item.schema)
        return error_new(SB_ROLE_DIED, "fswriter named no outcome");
    *outcome = *(const sb_outcome *)item.body;
    sb_ignore(group_next(group, ROLE_FSWRITER, arena, (const sb_schema_getter[]){NULL}, &item));
    return SB_OK;
}

sb_error writing_request(sb_host *host, sb_message request, sb_outcome *outcome)
{
    static const char *const labels[] = {"Committing", "Undoing", "Redoing"};
    SCOPED_GROUP group = {0};
    progress_begin(&host->err, labels[action_of(request)]);
    os_defer_signals();
    SB_TRY(group_start(host, host->workspace, ROLE_FSWRITER, &group));
    SB_TRY(group_request(&group, ROLE_FSWRITER, request));
    sb_error error = receive_outcome(&group, outcome);
    if (error_is(error, SB_ROLE_DIED))
        return error_wrap(error, SB_ROLE_DIED, "the outcome of the %s is unknown",
                          action_names[action_of(request)]);
    host->acted = !error;
    return error;
}

void writing_show(sb_output *out, sb_message request, const sb_outcome *outcome)
{
    static const char *const verbs[] = {"Committed", "Undid", "Redid"};
    static const char *const reversals[] = {"undo", "redo", "undo"};
    unsigned action = action_of(request);
    if (outcome->changes == 0 && action != ACTION_COMMIT) {
        output_line(out, STYLE_PLAIN, "Transaction %s is %s; there was nothing to change.",
                    outcome->transaction, state_names[outcome->state]);
    } else {
        output_text(out, STYLE_GOOD, "%s %" PRIu64 " change%s.", verbs[action], outcome->changes,
                    text_plural(outcome->changes));
        output_line(out, STYLE_PLAIN, " To take that back: ysb %s %s", reversals[action],
                    outcome->transaction);
    }
    if (outcome->remaining)
        output_line(out, STYLE_PLAIN, "%" PRIu64 " change%s in the draft.", outcome->remaining,
                    outcome->remaining == 1 ? " stays" : "s stay");
    show_notes(out, outcome->notes);
    if (outcome->audit_failed)
        output_line(out, STYLE_WARNING, "Its audit entry could not be written.");
}

sb_error writing_perform(sb_host *host, sb_message request)
{
    sb_outcome outcome = {0};
    sb_error error = writing_request(host, request, &outcome);
    if (error_is(error, SB_ROLE_DIED)) {
        document_add(&host->document, NULL, json_pack("{ss}", "state", state_names[STATE_UNKNOWN]));
        host->document_stays = true;
    }
    SB_TRY(error);
    if (host->json)
        document_add(&host->document, NULL, value_of_message(SB_MESSAGE(&outcome)));
    else
        writing_show(&host->out, request, &outcome);
    return SB_OK;
}
