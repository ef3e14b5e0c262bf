// The fsreader of one bridged run. It hears from a command, so it holds the workspace and nothing else.
#pragma once

// Takes a role's usual arguments, and gives its exit code.
int bridge_main(int argc, char **argv);
