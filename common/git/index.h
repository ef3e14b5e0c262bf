// Git's index, without the file status that it caches.
#pragma once

#include "common/base/digest.h"

// A digest that is the same for two indexes with the same entries. It is empty unless the bytes are
// an index of version 2 to 4.
sb_digest git_index_digest(sb_bytes index);
// The same for a file, and empty too if it cannot be read.
sb_digest git_index_digest_file(os_file file);
