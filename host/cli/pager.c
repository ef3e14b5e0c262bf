#include "host/cli/pager.h"

#include "common/base/text.h"
#include "common/os/pager.h"
#include "common/os/terminal.h"
#include "host/core/progress.h"

void pager_begin(const sb_host *host, sb_output *terminal, sb_pager *pager)
{
    const char *command = os_variable("YSB_PAGER") ? os_variable("YSB_PAGER") : os_variable("PAGER");
    *pager = (sb_pager){terminal, terminal, .command = command};
    if (host_flag(host, OPTION_NO_PAGER) || !output_is_capable(terminal) ||
        !os_terminal_is_ours(terminal->stream) || (command && text_equal(command, "cat")))
        return;
    uint64_t columns;
    if (!command)
        os_terminal_size(terminal->stream, &pager->rows, &columns);
    if (!command && !pager->rows)
        return;
    output_flush(terminal);
    pager->piped = *terminal;
    pager->piped.stream = OS_NONE;
    pager->piped.unsent = (sb_buffer){0};
    pager->out = &pager->piped;
}

static bool fills_screen(const sb_pager *pager)
{
    uint64_t lines = 0;
    for (size_t i = 0; i < pager->piped.unsent.size; i++)
        lines += pager->piped.unsent.data[i] == '\n';
    return lines >= pager->rows && pager->piped.unsent.size;
}

sb_error pager_pass_on(sb_pager *pager)
{
    sb_output *piped = &pager->piped;
    if (pager->out == piped && piped->stream == OS_NONE && fills_screen(pager)) {
        progress_end();
        if (os_pager_begin(pager->command, pager->terminal->stream, &piped->stream, &pager->process))
            piped->stream = pager->terminal->stream;
        output_flush(piped);
    }
    return pager->out == piped ? piped->failure : SB_OK;
}

sb_error pager_end(sb_pager *pager, sb_error error)
{
    sb_output *piped = &pager->piped;
    if (pager->out != piped)
        return error;
    sb_ignore(pager_pass_on(pager));
    if (piped->stream == OS_NONE)
        piped->stream = pager->terminal->stream;
    output_flush(piped);
    buffer_release(&piped->unsent);
    if (piped->stream != pager->terminal->stream && !os_pager_end(&piped->stream, pager->process))
        return error_remedy(error_new(SB_NOT_FOUND, "the pager \"%s\" cannot be run", pager->command),
                            "Correct YSB_PAGER or PAGER, or give --no-pager.");
    return piped->failure ? error_unless(error, SB_CLOSED) : error;
}
