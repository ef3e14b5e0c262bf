// Included before each test on Windows: the few POSIX calls with which the shared tests set their scenes.
#pragma once

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// No signal needs ignoring here.
#define signal(number, action) ((void)0)
// The C runtime's does not replace.
#define rename posix_rename

int posix_rename(const char *from, const char *to);
int link(const char *from, const char *to);
int setenv(const char *name, const char *value, int replace);
int unsetenv(const char *name);
char *strsep(char **rest, const char *separators);
// Both skip the test.
int symlink(const char *target, const char *path);
char *mkdtemp(char *pattern);
