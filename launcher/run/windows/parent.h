#pragma once

#include "common/os/handle.h"

// A handle that becomes ready when the process that started this one ends. The end of its pipes may come
// much later: on Windows, its other children can inherit them. SB_CLOSED if it has gone already.
SB_RESULT parent_watch(os_handle *parent);
