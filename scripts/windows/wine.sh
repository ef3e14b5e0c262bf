#!/bin/sh
# Usage: wine.sh PREFIX COMMAND [ARG]...
# Runs a command with a Wine prefix of its own, made on first use, and stops that prefix's server afterwards.
set -eu

mkdir -p "$1"
WINEPREFIX=$(realpath "$1")
shift
export WINEPREFIX WINEDEBUG="${WINEDEBUG:--all}" WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
# Criterion knows its workers by process id, and Wine gives an id out again at once.
export CRITERION_JOBS=1 LC_ALL=C.UTF-8
unset DISPLAY

# The kernel may put the heap of Wine's loader at 0x7ffe0000, which a Windows process needs, and then that one
# fails to start. Not every container lets randomisation be turned off.
steady=$(setarch -R echo 'setarch -R' 2>/dev/null) || steady='env'
# shellcheck disable=SC2086 # a command and its option
set -- $steady "$@"

# Wine's own services must not inherit the command's output, whose reader would wait for them.
wineserver --persistent=600 </dev/null >/dev/null 2>&1 || exec "$@"
trap 'wineserver --kill; wineserver --wait; rm -rf "$WINEPREFIX"/drive_c/users/*/Temp/*' EXIT
trap 'exit 130' INT TERM
$steady wine winecfg -v win10 </dev/null >/dev/null 2>&1
"$@"
