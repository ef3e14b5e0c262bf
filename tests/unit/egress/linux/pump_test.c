#include "egress/linux/pump.h"

#include "common/os/network.h"
#include "common/os/stream.h"
#include "tests/unit/support/fixture.h"

#include <signal.h>

FIXTURE_SUITE(pump);

// The proxy tells by the count whether a server has answered, and a client may ask again as soon as it has.
Test(pump, a_reply_counts_before_it_is_passed_on)
{
    OS_SCOPED os_handle server = OS_NONE, from = OS_NONE, to = OS_NONE, client = OS_NONE;
    byte_count count = 0;
    (void)signal(SIGPIPE, SIG_IGN);
    ASSERT_OK(os_socket_pair(&server, &from));
    ASSERT_OK(os_socket_pair(&to, &client));
    ASSERT_OK(os_send(server, bytes_of("reply")));
    os_close(&client);
    cr_expect_eq(pump_all(from, to, &count), PUMP_SINK_FAILED);
    cr_expect_eq(count, 5);
}
