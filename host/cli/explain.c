// `ysb explain`: one request to the drafter. A second explanation is of where a link leads.
#include "host/cli/subcommands.h"

#include "common/os/process.h"
#include "host/core/group.h"
#include "host/core/places.h"
#include "host/core/progress.h"

static const char *consequence(const sb_explanation *explanation)
{
    static const char *const inside[] = {
        [VERDICT_VISIBLE] = "A run can read and change it.",
        [VERDICT_HIDDEN] = "A run can neither read nor change it.",
        [VERDICT_HELD] = "A run can read and change it; a commit then needs --allow-held.",
        [VERDICT_DENIED] = "A run can read it; a change to it can never be committed.",
    };
    if (explanation->in_workspace)
        return inside[explanation->verdict];
    return explanation->verdict == VERDICT_HIDDEN ? "A run cannot read it." : "A run can read it.";
}

static void show(sb_output *out, const char *lead, const sb_explanation *explanation)
{
    static const sb_style styles[] = {[VERDICT_VISIBLE] = STYLE_GOOD,
                                      [VERDICT_HIDDEN] = STYLE_BAD,
                                      [VERDICT_HELD] = STYLE_WARNING,
                                      [VERDICT_DENIED] = STYLE_BAD};
    output_text(out, STYLE_PLAIN, "%s", lead);
    output_text(out, STYLE_NAME, "%s", explanation->path);
    output_text(out, STYLE_PLAIN, "%s: ", explanation->kind == OS_ABSENT ? " (not there)" : "");
    output_text(out, styles[explanation->verdict], "%s", verdict_names[explanation->verdict]);
    output_line(out, STYLE_PLAIN, ", since %s.", explanation->reason);
    output_line(out, STYLE_PLAIN, "  %s", consequence(explanation));
}

static void answer(sb_host *host, sb_message path, sb_message target)
{
    if (host->json) {
        json_t *value = value_of_message(path);
        json_object_set_new(value, "target", target.schema ? value_of_message(target) : json_null());
        document_add(&host->document, NULL, value);
        return;
    }
    show(&host->out, "", path.body);
    if (target.schema)
        show(&host->out, "It leads to ", target.body);
}

sb_error ysb_explain(sb_host *host)
{
    SCOPED_GROUP group = {0};
    sb_arena *arena = &host->arena;
    sb_explain_path request = {.caller_environment = os_environment(arena)};
    sb_message path, target;
    SB_TRY(place_absolute(arena, options_operand(&host->options), &request.path));
    SB_TRY(host_read_policy(host, &request.policy));
    progress_begin(&host->err, "Surveying the workspace");
    SB_TRY(group_start(host, host->workspace, ROLE_DRAFTER, &group));
    SB_TRY(group_request(&group, ROLE_DRAFTER, SB_MESSAGE(&request)));
    SB_TRY(group_next(&group, ROLE_DRAFTER, arena, SB_ALLOWED(explanation_schema), &path));
    if (!path.schema)
        return error_new(SB_BAD_FRAME, "drafter sent no explanation");
    SB_TRY(group_next(&group, ROLE_DRAFTER, arena, SB_ALLOWED(explanation_schema), &target));
    answer(host, path, target);
    return SB_OK;
}
