// msgpack-c takes memory for as many items as an array or a map claims, before it has seen any, so
// five bytes could ask for 96 GiB.
#pragma once

#include "common/base/memory.h"

// Whether the bytes have room for all the items that the first value claims. Takes no memory.
bool claims_fit(sb_bytes encoded);
