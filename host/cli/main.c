#include "host/cli/subcommands.h"

int main(int argc, char **argv)
{
    return host_main(&ysb_program, ysb_settle, argc, argv);
}
