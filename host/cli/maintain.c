// `ysb maintain` becomes the maintain executable, with ysb's own paths filled in.
#include "host/cli/subcommands.h"

#include "common/base/text.h"
#include "common/os/process.h"

static void set_option(sb_host *host, sb_option option, const char *value)
{
    host->options.values[option] = (sb_texts){0};
    SB_PUSH(&host->arena, &host->options.values[option], value);
}

static const char *const *command_line(sb_host *host)
{
    const char *subcommand = options_operand(&host->options);
    set_option(host, OPTION_STATE_ROOT, host->state_root);
    if (host_flag(host, OPTION_WORKSPACE) || text_equal(subcommand, "restore") ||
        text_equal(subcommand, "recover") || text_equal(subcommand, "status") ||
        text_equal(subcommand, "self-test"))
        set_option(host, OPTION_WORKSPACE, host->workspace);
    sb_texts words = {0};
    SB_PUSH(&host->arena, &words, "maintain");
    options_spell(&host->arena, &host->options, &words);
    SB_PUSH(&host->arena, &words, NULL);
    return words.items;
}

// Only maintain itself has to pass: its `status` is what tells about the others.
static SB_RESULT become_maintain(sb_host *host)
{
    const sb_component *maintain;
    SB_TRY(host_examine(host, host->state_root));
    SB_TRY(installation_find(&host->installation, "maintain", &maintain));
    return error_wrap(os_become(maintain->file, command_line(host)), SB_COMPONENT,
                      "the component maintain is unusable");
}

sb_error ysb_maintain(sb_host *host)
{
    sb_error error = become_maintain(host);
    if (text_equal(options_operand(&host->options), "status")) {
        document_add(&host->document, NULL, json_pack("{sb}", "installed", false));
        host->document_stays = true;
    }
    return error;
}
