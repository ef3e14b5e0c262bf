// The host's directories that every run can read.
#pragma once

// The store alone: the daemon's socket is beside it.
#define NIX_STORE "/nix/store"
// Servers that are installed here keep their sockets here too, so it is exposed with more care.
#define OPTIONAL_TREE "/opt"
// What these keep from other users counts as a credential.
#define SETTINGS_TREES "/etc", "/usr/local/etc"
#define HARMLESS_DEVICES "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"

static const char *const system_trees[] = {"/usr", "/etc",   "/bin",   "/sbin",
                                           "/lib", "/lib32", "/lib64", NIX_STORE};
