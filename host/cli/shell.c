// `ysb shell`: a run of the person's shell in a named draft.
#include "host/cli/subcommands.h"

#include "common/base/text.h"
#include "host/core/group.h"

#define USUAL_NAME "shell"

typedef struct {
    sb_arena *arena;
    sb_texts names;
} gathering;

static sb_error gather_name(void *context, sb_message item)
{
    gathering *self = context;
    const sb_draft_info *draft = item.body;
    if (draft->named)
        SB_PUSH(self->arena, &self->names, arena_text(self->arena, draft->id));
    return SB_OK;
}

static SB_RESULT obvious_name(sb_host *host, const char **name)
{
    SCOPED_GROUP group = {0};
    gathering found = {&host->arena};
    SB_TRY(group_start(host, host->workspace, ROLE_DRAFTER, &group));
    SB_TRY(group_each(&group, ROLE_DRAFTER, SB_MESSAGE(&(sb_list_drafts){}), SB_ALLOWED(draft_info_schema),
                      gather_name, &found));
    if (found.names.count > 1)
        return error_new(SB_SEVERAL_DRAFTS, "this workspace has %zu named drafts", found.names.count);
    *name = found.names.count ? found.names.items[0] : USUAL_NAME;
    return SB_OK;
}

sb_error ysb_shell(sb_host *host)
{
    sb_arena *arena = &host->arena;
    sb_options *options = &host->options;
    const char *given = options_operand(options), *name = option_value(options, OPTION_DRAFT);
    if (*given && name && !text_equal(given, name))
        return error_new(SB_USAGE, "a shell has one draft, not both %s and %s", given, name);
    name = *given ? given : name;
    if (!name)
        SB_TRY(obvious_name(host, &name));
    SB_PUSH(arena, &options->values[OPTION_DRAFT], name);

    // Debian's start-up files set a prompt of their own, and show the second variable in it.
    sb_texts environment = {0};
    SB_PUSH(arena, &environment, arena_format(arena, "PS1=(ysb %s) $ ", name));
    SB_PUSH(arena, &environment, arena_format(arena, "debian_chroot=ysb %s", name));
    SB_EACH(word, options->values[OPTION_ENV])
        SB_PUSH(arena, &environment, *word);
    options->values[OPTION_ENV] = environment;

    const char *shell = os_variable("SHELL");
    shell = shell ? shell : os_variable("ComSpec");
    options->operands.count = 0;
    SB_PUSH(arena, &options->operands, shell ? shell : "sh");
    if (output_is_terminal(&host->err))
        output_line(&host->err, STYLE_FAINT, "What this shell changes goes to draft %s when it exits.", name);
    return ysb_run(host);
}
