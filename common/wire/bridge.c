#include "common/wire/bridge.h"

#include <inttypes.h>
#include <string.h>

const char *const bridge_operation_names[] = {"none",  "readFile",  "stat",    "readdir",
                                              "query", "readChunk", "release", NULL};
const char *const operation_state_names[] = {"unknown", "pending", "running",   "succeeded",
                                             "denied",  "failed",  "cancelled", NULL};

enum { PATH = 1, SNAPSHOT = 2, RANGE = 4, KEEP = 8, REQUEST_ID = 16 };

static const unsigned args_taken[] = {
    [BRIDGE_READ_FILE] = PATH | RANGE | KEEP, [BRIDGE_STAT] = PATH,
    [BRIDGE_READDIR] = PATH | RANGE | KEEP,   [BRIDGE_QUERY] = REQUEST_ID,
    [BRIDGE_READ_CHUNK] = SNAPSHOT | RANGE,   [BRIDGE_RELEASE] = SNAPSHOT,
};

bool bridge_is_uuid(const char *text)
{
    static const char shape[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    for (size_t i = 0; i < UUID_LENGTH; i++) {
        bool digit = (text[i] >= '0' && text[i] <= '9') || (text[i] >= 'a' && text[i] <= 'f');
        if (shape[i] == '-' ? text[i] != '-' : !digit)
            return false;
    }
    return !text[UUID_LENGTH];
}

static unsigned args_given(const sb_bridge_args *args)
{
    return (args->path.size ? PATH : 0) | (*args->snapshot ? SNAPSHOT : 0) |
           (args->offset || args->length ? RANGE : 0) | (args->keep ? KEEP : 0) |
           (*args->request_id ? REQUEST_ID : 0);
}

sb_error bridge_decode_request(sb_arena *arena, sb_bytes encoded, sb_bridge_request *request)
{
    SB_TRY(message_decode_into(arena, encoded, bridge_request_schema, request));
    if (request->version != BRIDGE_VERSION)
        return error_new(SB_BAD_FRAME, "a request has no version");
    if (!bridge_is_uuid(request->request_id))
        return error_new(SB_BAD_FRAME, "a request's id is not a UUID in lower case");
    if (request->operation == BRIDGE_NOTHING)
        return error_new(SB_BAD_FRAME, "a request has no operation");
    if (args_given(&request->args) & ~args_taken[request->operation])
        return error_new(SB_BAD_FRAME, "%s got an argument that it does not take",
                         bridge_operation_names[request->operation]);
    return SB_OK;
}

sb_denial bridge_breach(sb_arena *arena, uint64_t pid, sb_error cause)
{
    return (sb_denial){"bridge-protocol",
                       arena_format(arena,
                                    "the run was ended: process %" PRIu64 " broke the bridge's protocol: %s",
                                    pid, cause->message),
                       .remedy = "Use one of the bridge's own clients."};
}

sb_bridge_reply bridge_failure(const char *request_id, unsigned state, sb_error error)
{
    return (sb_bridge_reply){request_id, state, error_names[error->code], error->message, error->remedy};
}
