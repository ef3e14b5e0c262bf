// ysb-bridge: the read bridge's client for shell scripts. It prints only what it has checked whole.
#include "clients/shell/session.h"
#include "common/base/text.h"
#include "common/base/version.h"
#include "common/os/process.h"
#include "common/os/system.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: ysb-bridge [OPTION]... read PATH | stat PATH | list [PATH] | query REQUEST\n"
    "Read the real workspace from inside a run that has --bridge workspace-read.\n\n"
    "  read         the file's content\n"
    "  stat         its kind, size, mode and time of modification, in seconds since 1970\n"
    "  list         a line for each entry; a directory's ends in /\n"
    "  query        the state of an earlier request, and its code if it has one\n\n"
    "  --offset N   read from this byte\n"
    "  --length N   read at most this many\n"
    "  --null       list names as they are, each followed by a NUL\n"
    "  --print-id   print the request's id on stderr\n";

typedef struct {
    const char *words[2];
    size_t word_count;
    sb_bridge_args args;
    bool nothing, null, print_id, help;
} order;

static SB_RESULT read_count(const char *option, const char *text, uint64_t *count)
{
    size_t digits = text ? strspn(text, "0123456789") : 0;
    if (!digits || digits > 18 || text[digits])
        return error_new(SB_USAGE, "%s needs a whole number", option);
    *count = strtoull(text, NULL, 10);
    return SB_OK;
}

static SB_RESULT parse(char **words, order *asked)
{
    for (bool options = true; *words; words++) {
        const char *word = *words;
        if (!options || word[0] != '-') {
            if (asked->word_count == SB_COUNT(asked->words))
                return error_new(SB_USAGE, "unexpected argument \"%s\"", word);
            asked->words[asked->word_count++] = word;
        } else if (text_equal(word, "--offset")) {
            SB_TRY(read_count(word, *++words, &asked->args.offset));
        } else if (text_equal(word, "--length")) {
            SB_TRY(read_count(word, *++words, &asked->args.length));
            asked->nothing = !asked->args.length; // on the wire, 0 is all the rest
            asked->args.length += asked->nothing;
        } else if (text_equal(word, "--null")) {
            asked->null = true;
        } else if (text_equal(word, "--print-id")) {
            asked->print_id = true;
        } else if (text_equal(word, "--help") || text_equal(word, "-h")) {
            asked->help = true;
        } else if (text_equal(word, "--")) {
            options = false;
        } else {
            return error_new(SB_USAGE, "unknown option %s", word);
        }
    }
    return SB_OK;
}

static SB_RESULT read_file(bridge_session *session, const order *asked, sb_buffer *out)
{
    SB_TRY(session_fetch(session, BRIDGE_READ_FILE, asked->args, out));
    buffer_resize(out, asked->nothing ? 0 : out->size);
    return SB_OK;
}

static SB_RESULT stat_path(bridge_session *session, const order *asked, sb_buffer *out)
{
    sb_bridge_reply reply;
    SB_TRY(session_ask(session, BRIDGE_STAT, asked->args, &reply));
    buffer_format(out, "%s %" PRIu64 " %" PRIo64 " %" PRId64 "\n", kind_names[reply.kind], reply.size,
                  reply.mode, reply.mtime / SB_SECOND);
    return SB_OK;
}

static SB_RESULT list(bridge_session *session, const order *asked, sb_buffer *out)
{
    SB_SCOPED_BUFFER listing = {0};
    SB_TRY(session_fetch(session, BRIDGE_READDIR, asked->args, &listing));
    const char *entries = buffer_text(&listing);
    for (const char *entry = entries; entry < entries + listing.size; entry += strlen(entry) + 1) {
        if (asked->null)
            buffer_add_text(out, entry + 1);
        else
            text_escape(out, bytes_of(entry + 1), "");
        buffer_format(out, "%s%c", *entry == 'd' ? "/" : "", asked->null ? 0 : '\n');
    }
    return SB_OK;
}

static SB_RESULT query(bridge_session *session, const order *asked, sb_buffer *out)
{
    sb_bridge_reply reply;
    if (!bridge_is_uuid(asked->words[1]))
        return error_new(SB_USAGE, "a request id is a UUID, in lower case");
    SB_TRY(session_ask(session, BRIDGE_QUERY, (sb_bridge_args){.request_id = asked->words[1]}, &reply));
    buffer_format(out, "%s%s%s\n", operation_state_names[reply.queried], *reply.queried_code ? " " : "",
                  reply.queried_code);
    return SB_OK;
}

static const struct {
    const char *name;
    sb_error (*perform)(bridge_session *session, const order *asked, sb_buffer *out);
} subcommands[] = {{"read", read_file}, {"stat", stat_path}, {"list", list}, {"query", query}};

static SB_RESULT perform(bridge_session *session, order *asked, sb_buffer *out)
{
    for (size_t i = 0; asked->word_count && i < SB_COUNT(subcommands); i++) {
        if (!text_equal(asked->words[0], subcommands[i].name))
            continue;
        if (asked->word_count < 2 && subcommands[i].perform != list)
            return error_new(SB_USAGE, "%s needs an argument", subcommands[i].name);
        if ((asked->args.offset || asked->args.length) && subcommands[i].perform != read_file)
            return error_new(SB_USAGE, "only read takes --offset and --length");
        asked->args.path = bytes_of(asked->word_count < 2 ? "" : asked->words[1]);
        SB_TRY(session_open(session));
        return subcommands[i].perform(session, asked, out);
    }
    return error_new(SB_USAGE, "give one of read, stat, list and query");
}

int main(int argc, char **argv)
{
    if (version_answered("ysb-bridge", argc, argv))
        return 0;
    os_prepare_host();
    static bridge_session session;
    SB_SCOPED_BUFFER out = {0}, err = {0};
    order asked = {0};
    sb_error error = parse(argv + (argc > 0), &asked);
    if (!error && asked.help)
        buffer_add_text(&out, usage);
    else if (!error)
        error = perform(&session, &asked, &out);
    if (!error)
        error = error_unless(os_send(os_inherited(1), buffer_bytes(&out)), SB_CLOSED);
    if (asked.print_id && session.request_id)
        buffer_format(&err, "%s\n", session.request_id);
    if (error)
        buffer_format(&err, "ysb-bridge: %s: %s\n%s\n", error_names[error->code],
                      text_escaped(&session.arena, error->message),
                      text_escaped(&session.arena, error->remedy));
    sb_ignore(os_send(os_inherited(2), buffer_bytes(&err)));
    return error ? error_exit_code(error->code) : 0;
}
