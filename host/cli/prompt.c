#include "host/cli/prompt.h"

#include "common/base/text.h"
#include "common/os/process.h"
#include "common/os/stream.h"
#include "common/os/terminal.h"

#include <ctype.h>

bool prompt_is_possible(void)
{
    return os_terminal_is_ours(os_inherited(0)) && os_terminal_is_ours(os_inherited(2));
}

static bool wait_for_keys(os_handle events)
{
    os_handle watched[] = {os_inherited(0), events};
    for (int ready, event = OS_EVENT_RESIZE; event == OS_EVENT_RESIZE;) {
        if (os_wait_readable(watched, SB_COUNT(watched), OS_FOREVER, &ready))
            return false;
        if (ready == 0)
            return true;
        if (os_next_event(events, &event))
            return false;
    }
    return false;
}

// A byte at a time: a pipe may hold the next answers too.
static bool read_line(os_handle events, sb_buffer *line)
{
    bool typed = os_terminal_is_ours(os_inherited(0));
    for (size_t got;
         !text_contains(buffer_bytes(line), "\n") && !(typed && text_contains(buffer_bytes(line), "\r"));) {
        if (!wait_for_keys(events) || os_receive(os_inherited(0), buffer_reserve(line, 1), 1, &got) || !got)
            return false;
        buffer_resize(line, line->size + got);
    }
    return true;
}

static const char *normalised(sb_arena *arena, const sb_buffer *line)
{
    size_t start = 0, end = line->size;
    while (start < end && isspace(line->data[start]))
        start++;
    while (start < end && isspace(line->data[end - 1]))
        end--;
    char *answer = arena_copy(arena, buffer_text(line) + start, end - start);
    for (char *letter = answer; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return answer;
}

const char *prompt_ask(sb_arena *arena, sb_output *out, os_handle events, const char *question)
{
    SB_SCOPED_BUFFER line = {0};
    output_flush(out);
    os_terminal_drop_typed_keys(os_inherited(0));
    output_text(out, STYLE_STRONG, "%s ", question);
    output_flush(out);
    if (read_line(events, &line))
        return normalised(arena, &line);
    output_break(out);
    return NULL;
}

sb_choice prompt_choice(const char *answer)
{
    static const char *const words[][2] = {
        [CHOICE_COMMIT] = {"c", "commit"},
        [CHOICE_DIFF] = {"d", "diff"},
        [CHOICE_KEEP] = {"k", "keep"},
        [CHOICE_DISCARD] = {"x", "discard"},
    };
    if (!answer || !*answer)
        return CHOICE_KEEP;
    for (sb_choice choice = CHOICE_COMMIT; choice <= CHOICE_DISCARD; choice++)
        if (text_equal(answer, words[choice][0]) || text_equal(answer, words[choice][1]))
            return choice;
    return CHOICE_UNCLEAR;
}
