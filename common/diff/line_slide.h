// Among repeated lines, an insertion or a deletion can lie in several places. This picks one to read.
#pragma once

#include "common/diff/line_diff.h"

// Joins changes that can be made to touch, and puts the others where blocks begin and end.
void line_slide(line_changes *changes, line_list before, line_list after);
