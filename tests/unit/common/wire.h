// Channels over files, on which a test can lay out a whole conversation before the other side reads it.
#pragma once

#include "common/wire/channel.h"

#define SCOPED_CHANNEL __attribute__((cleanup(channel_close))) sb_channel

// Reads the one file and writes the other, which it empties. Either may be NULL.
sb_channel wire_between(const char *input, const char *output);
