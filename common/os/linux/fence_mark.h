// A sandbox without namespaces has no file to be known by. Its filter answers this prctl instead.
#pragma once

#include <errno.h>

enum { FENCE_QUESTION = 0x59534246, FENCE_ANSWER = ENOTRECOVERABLE };
