// probe ATTEMPT [OPERAND]...
#include "tests/probe/attempts.h"

int main(int argc, char **argv)
{
    return attempt_and_report(argv + (argc > 0));
}
