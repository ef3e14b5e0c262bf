#!/bin/sh
# Usage: unit.sh LABEL BINARY [OPTION]...
# Criterion counts a test as passed before its process exits, so a leak reported then must be found here.
set -u

label=$1
shift

output=$("$@" 2>&1)
status=$?
case $output in
*Sanitizer:* | *"runtime error:"*) status=1 ;;
esac
printf '%s\n' "$output" | sed "s/^\[====\] Synthesis:/unit: $label:/"
exit $status
