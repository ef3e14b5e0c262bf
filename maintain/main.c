#include "maintain/subcommands.h"

int main(int argc, char **argv)
{
    return host_main(&maintain_program, maintain_settle, argc, argv);
}
