#include "host/core/host.h"

#include "common/base/version.h"
#include "common/os/process.h"
#include "common/os/stream.h"
#include "host/core/places.h"
#include "host/core/progress.h"
#include "host/core/show.h"

sb_error host_examine(sb_host *host, const char *state_root)
{
    if (!host->installation.directory) {
        const char *own_path;
        SB_TRY(
            error_wrap(os_own_path(&host->arena, &own_path), SB_COMPONENT, "the installation is not found"));
        SB_TRY(installation_open(&host->installation, installation_directory(&host->arena, own_path)));
    }
    installation_examine(&host->installation, state_root);
    return SB_OK;
}

static bool is_link(const char *path)
{
    os_status status;
    return !os_status_at(OS_NONE, path, &status) && status.kind == OS_SYMLINK;
}

sb_error host_read_policy(sb_host *host, sb_policy_source *policy)
{
    const char *named = option_value(&host->options, OPTION_POLICY);
    const char *path = named ? named : place_policy(&host->arena, host->home);
    SB_SCOPED_BUFFER text = {0};
    sb_error error = os_slurp(path, SB_POLICY_MAX, &text);
    *policy = (sb_policy_source){.name = ""};
    if (!named && error_is(error, SB_NOT_FOUND) && !is_link(path))
        return SB_OK;
    if (!named && *host->workspace && place_is_inside(&host->arena, host->workspace, path)) {
        output_line(&host->err, STYLE_WARNING,
                    "%s: ignoring %s, which is inside the workspace; --policy uses it", host->program->name,
                    path);
        return SB_OK;
    }
    SB_TRY(error_remedy(error_wrap(error, SB_POLICY, "the policy is unreadable"),
                        "Check the file's name and mode."));
    *policy = (sb_policy_source){path, {arena_copy(&host->arena, text.data, text.size), text.size}};
    return SB_OK;
}

static SB_RESULT perform(sb_host *host, sb_error (*settle)(sb_host *), sb_texts words)
{
    sb_error error = options_parse(&host->arena, host->program, words, &host->options);
    const sb_subcommand *subcommand = host->options.subcommand;
    host->json = host_flag(host, OPTION_JSON);
    if (error && !subcommand && !host->json) {
        options_help(&host->err, host->program, NULL);
        output_break(&host->err);
        return error_remedy(error, "%s", "");
    }
    SB_TRY(error);
    if (!subcommand || (host_flag(host, OPTION_HELP) && subcommand->operands != OPERANDS_PASSED_ON)) {
        host->json = false;
        options_help(&host->out, host->program, subcommand);
        return SB_OK;
    }
    // `run` has an exit code and a report of its own for these failures too, so it settles by itself.
    if (subcommand->operands != OPERANDS_COMMAND)
        SB_TRY(settle(host));
    return subcommand->perform(host);
}

static void document_failure(sb_host *host, sb_error error)
{
    if (host->document_stays) {
        document_reopen(&host->document);
    } else {
        buffer_resize(&host->document, 0);
        document_open(&host->document, NULL, '{');
    }
    document_add(&host->document, "error", value_of_error(error));
    document_close(&host->document, '}');
}

static void answer(sb_host *host, sb_error error)
{
    progress_end();
    if (host->json && error)
        document_failure(host, error);
    if (host->json && host->document.size) {
        buffer_add_text(&host->document, "\n");
        host->out.failure = os_send(host->out.stream, buffer_bytes(&host->document));
    }
    output_flush(&host->out);
    if (error && !host->json)
        show_error(&host->err, host->program->name, error);
    if (error && !host->exit_code)
        host->exit_code = error_exit_code(error->code);
}

// A reader that has seen enough, such as `head`, is no failure.
static void check_delivery(sb_host *host)
{
    sb_error error = error_unless(host->out.failure, SB_CLOSED);
    if (!error)
        return;
    show_error(&host->err, host->program->name, error_wrap(error, error->code, "the answer is incomplete"));
    if (!host->exit_code && !host->acted)
        host->exit_code = error_exit_code(error->code);
}

int host_main(const sb_program *program, sb_error (*settle)(sb_host *host), int argc, char **argv)
{
    // Static, since the end of the process is the quickest way to release it all.
    static sb_host host;
    if (version_answered(program->name, argc, argv))
        return 0;
    os_prepare_host();
    json_object_seed(1); // every key is our own, so a random seed would only cost system calls
    host = (sb_host){.program = program,
                     .workspace = "",
                     .out = {.stream = os_inherited(1)},
                     .err = {.stream = os_inherited(2)}};
    size_t count = argc > 0 ? (size_t)argc - 1 : 0;
    sb_error error = perform(&host, settle, (sb_texts){(const char **)argv + 1, count, count});
    answer(&host, error == host.out.failure ? SB_OK : error);
    check_delivery(&host);
    output_flush(&host.err);
    return host.exit_code;
}
