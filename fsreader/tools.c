#include "fsreader/tools.h"

#include "common/base/text.h"
#include "common/paths/policy.h"

// The file is held whole, here and in the host. Node reads no larger one either.
#define WHOLE_FILE_MAX ((uint64_t)INT32_MAX)

static SB_RESULT use_policy(sb_reader *reader, const sb_policy_source *source)
{
    kept_view *kept = &reader->kept;
    SB_SCOPED_BUFFER encoded = {0};
    message_encode(&encoded, SB_MESSAGE((sb_policy_source *)source));
    if (bytes_equal(buffer_bytes(&encoded), kept->source))
        return SB_OK;
    if (kept->source.size)
        read_view_release(&kept->view);
    arena_release(&kept->arena);
    *kept = (kept_view){0};
    sb_parsed_policy policy;
    SB_TRY(policy_parse(&kept->arena, &reader->site, source, &policy));
    kept->view = read_view_new(&kept->arena, &reader->site, &policy.stored);
    kept->file_bytes = policy.stored.file_bytes;
    kept->source = (sb_bytes){arena_copy(&kept->arena, encoded.data, encoded.size), encoded.size};
    return SB_OK;
}

static SB_RESULT open_view(sb_reader *reader, const sb_policy_source *policy, const char *workspace_id,
                           const char *draft, drafted_view *view)
{
    if (*workspace_id && !text_equal(workspace_id, reader->site.workspace_id))
        return error_new(SB_WORKSPACE_REPLACED, "%s is no longer the same directory",
                         reader->site.workspace_path);
    SB_TRY(use_policy(reader, policy));
    view->view = &reader->kept.view;
    return drafted_open(&reader->drafted, reader->drafts, draft, view);
}

sb_error tools_identify(const sb_call *call)
{
    const sb_site *site = &((const sb_reader *)call->role)->site;
    return SB_SEND(call->peer, &(sb_workspace_identity){site->workspace_id, site->workspace_path});
}

sb_error tools_read_file(const sb_call *call)
{
    sb_reader *reader = call->role;
    const sb_read_file *request = call->request;
    SCOPED_DRAFTED view = {0};
    SB_TRY(open_view(call->role, &request->policy, request->workspace_id, request->draft, &view));
    uint64_t allowed = reader->kept.file_bytes;
    read_limit limit =
        allowed < WHOLE_FILE_MAX ? (read_limit){allowed, "fileBytes"} : (read_limit){WHOLE_FILE_MAX, NULL};
    SB_SCOPED_BUFFER content = {0};
    sb_file_state state;
    SB_TRY(drafted_content(&view, request->path, limit, &content, &state));
    SB_TRY(SB_SEND(call->peer, &state));
    for (size_t at = 0; at < content.size; at += SB_PIECE_MAX)
        SB_TRY(SB_SEND(call->peer,
                       &(sb_file_piece){{content.data + at, SB_MIN(content.size - at, SB_PIECE_MAX)}}));
    return SB_OK;
}

sb_error tools_stat(const sb_call *call)
{
    const sb_stat_path *request = call->request;
    sb_file_state state;
    SCOPED_DRAFTED view = {0};
    SB_TRY(open_view(call->role, &request->policy, request->workspace_id, request->draft, &view));
    SB_TRY(drafted_state(&view, request->path, &state));
    return SB_SEND(call->peer, &state);
}

sb_error tools_list(const sb_call *call)
{
    const sb_list_directory *request = call->request;
    read_entries entries;
    SCOPED_DRAFTED view = {0};
    SB_TRY(open_view(call->role, &request->policy, request->workspace_id, request->draft, &view));
    SB_TRY(drafted_listing(&view, call->arena, request->path, &entries));
    SB_EACH(entry, entries)
        SB_TRY(SB_SEND(call->peer, entry));
    return SB_OK;
}
