// Wine calls every volume local NTFS.
#pragma once

#include <stdbool.h>

// For the rest of the test, every volume answers like this.
void volumes_pretend(const char *file_system, bool remote);
