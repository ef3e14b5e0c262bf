#include "maintain/probe.h"
#include "maintain/subcommands.h"

int main(int argc, char **argv)
{
    if (probe_answered(argc, argv))
        return 0;
    return host_main(&maintain_program, maintain_settle, argc, argv);
}
