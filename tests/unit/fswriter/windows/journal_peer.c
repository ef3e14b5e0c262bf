#include "tests/unit/fswriter/journal_peer.h"

#include "common/os/windows/native.h"

#include <criterion/criterion.h>

static HANDLE journald;
static journal_client served;

static DWORD WINAPI serve_client(void *routes)
{
    int code = serve(&served.channel, routes, &served, SB_OK);
    history_drop_claim(&served);
    channel_close(&served.channel);
    os_close(&served.dir);
    return (DWORD)code;
}

void peer_start(journal_client client, const sb_route *routes, sb_channel *own)
{
    (void)own;
    served = client;
    journald = CreateThread(NULL, 0, serve_client, (void *)routes, 0, NULL);
    cr_assert_not_null(journald);
}

bool peer_await(void)
{
    DWORD code = 0;
    if (journald && (WaitForSingleObject(journald, INFINITE) || !GetExitCodeThread(journald, &code)))
        return false;
    windows_close(&journald);
    return code == 0;
}
