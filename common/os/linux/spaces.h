// Whether this system lets a run have its namespaces. The drafter and the launcher each ask, and choose by
// it.
#pragma once

#include "common/os/handle.h"

// Some systems let a user namespace be created, and then refuse what it is for. This tries one only where
// there is a sign of that, so success does not promise that one can be created.
SB_RESULT spaces_check_use(void);
SB_RESULT spaces_check_creation(void);
