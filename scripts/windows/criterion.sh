#!/bin/sh
# Usage: criterion.sh SUITE.exe [OPTION]...
# Under Wine, Criterion's own runner has aborted on a damaged heap after every test had passed. Its verdict is
# 0 or 1, so any other ending is tried again, unless a test had failed by then. The tests run in other processes.
set -u

for attempt in 1 2 3; do
    output=$(timeout 900 wine "$@" 2>&1)
    status=$?
    printf '%s\n' "$output"
    case $status:$output in
    [01]:* | *"[FAIL]"*) break ;;
    esac
    echo "Criterion's runner ended with $status in attempt $attempt of 3."
done
exit "$status"
