#pragma once

#include "maintain/trial.h"

SB_RESULT step_egress(sb_trial *trial);
