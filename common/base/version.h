#pragma once

// The build reads both from here for the manifest.
#define SB_VERSION "0.1.0"
#define SB_PROTOCOL 1

// Answers `PROGRAM --version`; false for any other command line.
_Bool version_answered(const char *program, int argc, char **argv);
