// The two conversations that a client can have.
#pragma once

#include "egress/linux/link.h"

// HTTP requests, each judged by itself, and CONNECT.
void proxy_converse(sb_link *link);
// Plain TCP, to the target that the link came with.
void proxy_forward(sb_link *link);
