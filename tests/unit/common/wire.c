#include "tests/unit/common/wire.h"

#include "tests/unit/support/fixture.h"

sb_channel wire_between(const char *input, const char *output)
{
    sb_channel channel = channel_open("the peer", OS_NONE, OS_NONE);
    os_status status;
    if (input)
        ASSERT_OK(os_open_file(fixture_dir, input, &channel.input, &status));
    if (output)
        ASSERT_OK(os_open_output(output, &channel.output));
    return channel;
}
