#include "host/cli/report.h"

#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/site.h"
#include "host/core/places.h"

static SB_RESULT prepare(sb_host *host, const char *given, sb_report *report)
{
    sb_arena *arena = &host->arena;
    const char *path;
    SB_TRY(place_absolute(arena, given, &path));
    const char *workspace = *host->workspace ? site_resolve(arena, host->workspace) : NULL;
    const char *parent = site_resolve(arena, path_parent(arena, path));
    const char *inside = workspace ? path_below(workspace, parent) : NULL;
    if (!inside)
        return os_open_output(path, &report->stream);
    SB_TRY(os_check_output(parent, path_name(path)));
    report->workspace = workspace;
    report->path = path_join(arena, inside, path_name(path));
    return SB_OK;
}

static SB_RESULT unwritable(sb_error cause)
{
    if (!cause)
        return SB_OK;
    return error_remedy(error_wrap(cause, cause->code, "there can be no report"),
                        "Give --report a file that you can write.");
}

sb_error report_prepare(sb_host *host, sb_report *report)
{
    const char *given = option_value(&host->options, OPTION_REPORT);
    return given ? unwritable(prepare(host, given, report)) : SB_OK;
}

static json_t *integer_or_null(bool known, uint64_t number)
{
    return known ? json_integer((json_int_t)number) : json_null();
}

static void add_ending(sb_buffer *document, const sb_run *run)
{
    const sb_run_result *result = &run->result;
    document_add(document, "runId", value_of_id(run->id));
    document_add(document, "exitCode", integer_or_null(run->ended, result->exit_code));
    document_add(document, "signal", integer_or_null(result->signal, result->signal));
    document_add(document, "timedOut", json_boolean(result->timed_out));
    document_add(document, "cancelled", json_boolean(result->cancelled));
    document_add(document, "problem", value_of_id(result->problem));
    document_add(document, "durationMs", integer_or_null(run->ended, result->duration_ms));
}

static void add_notes(sb_buffer *document, sb_texts notes)
{
    SB_EACH(note, notes)
        document_add(document, NULL, value_of_id(*note));
}

static void add_draft(sb_buffer *document, const sb_run *run)
{
    document_add(document, "draft", value_of_id(run->draft_is_open ? run->draft.id : ""));
    document_add(document, "revision", value_of_id(run->draft.revision));
    document_open(document, "changes", '[');
    SB_EACH(change, run->changes)
        document_add(document, NULL, value_of_message(SB_MESSAGE(change)));
    document_close(document, ']');
    document_add(document, "transaction", value_of_id(run->outcome.transaction));
    document_open(document, "notes", '[');
    add_notes(document, run->draft.notes);
    add_notes(document, run->outcome.notes);
    document_close(document, ']');
}

static json_t *value_of_output(const sb_kept_output *output)
{
    json_t *value = json_pack("{sI so}", "dropped", (json_int_t)output->dropped, "cutAt",
                              integer_or_null(output->dropped, output->cut_at));
    value_set_text(value, "text", output->text);
    return value;
}

void report_compose(sb_buffer *document, const sb_run *run, sb_error failure)
{
    document_open(document, NULL, '{');
    add_ending(document, run);
    add_draft(document, run);
    if (run->keeps_output) {
        document_add(document, "stdout", value_of_output(&run->result.output));
        document_add(document, "stderr", value_of_output(&run->result.errors));
    }
    document_add(document, "auditFailed",
                 json_boolean(run->result.audit_failed || run->outcome.audit_failed));
    document_open(document, "denials", '[');
    SB_EACH(denial, run->denials)
        document_add(document, NULL, value_of_message(SB_MESSAGE(denial)));
    document_close(document, ']');
    document_add(document, "isolation", value_of_message(SB_MESSAGE(&run->result.isolation)));
    if (failure)
        document_add(document, "error", value_of_error(failure));
    document_close(document, '}');
    buffer_add_text(document, "\n");
}

static SB_RESULT write_inside(const sb_report *report, sb_bytes content)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir root = OS_NONE;
    OS_SCOPED os_dir parent = OS_NONE;
    SB_TRY(os_open_root(report->workspace, &root));
    SB_TRY(os_open_beneath(root, path_parent(&arena, report->path), &parent));
    return content_replace(parent, path_name(report->path), content);
}

sb_error report_write(sb_report *report, const sb_run *run, sb_error failure)
{
    OS_SCOPED os_handle stream = os_take(&report->stream);
    if (stream == OS_NONE && !report->path)
        return SB_OK;
    SB_SCOPED_BUFFER document = {0};
    report_compose(&document, run, failure);
    sb_bytes content = buffer_bytes(&document);
    return unwritable(report->path ? write_inside(report, content) : os_send(stream, content));
}
