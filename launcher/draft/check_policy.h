// Lets a long-lived host refuse a bad policy when it is given, not when it is first used.
#pragma once

#include "common/wire/serve.h"

SB_RESULT drafter_check_policy(const sb_call *call);
