#include "common/base/version.h"

#include "common/base/text.h"

#include <stdio.h>

bool version_answered(const char *program, int argc, char **argv)
{
    bool asked = argc == 2 && text_equal(argv[1], "--version");
    if (asked)
        printf("%s %s protocol %d sources %s\n", program, SB_VERSION, SB_PROTOCOL, sb_source_digest);
    return asked;
}
