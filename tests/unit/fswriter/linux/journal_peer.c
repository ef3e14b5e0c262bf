#include "tests/unit/fswriter/journal_peer.h"

#include <criterion/criterion.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t journald;

void peer_start(journal_client client, const sb_route *routes, sb_channel *own)
{
    journald = fork();
    if (journald == 0) {
        channel_close(own);
        _exit(serve(&client.channel, routes, &client, SB_OK));
    }
    channel_close(&client.channel);
    os_close(&client.dir);
    cr_assert_gt(journald, 0);
}

bool peer_await(void)
{
    int status = 0;
    bool well = !journald || (waitpid(journald, &status, 0) == journald && status == 0);
    journald = 0;
    return well;
}
