#pragma once

enum { INHERITED_MAX = 32 };

// Puts NUL in place of those of the first streams that are closed, and lets no child inherit any by chance.
void inherited_prepare(int count);
