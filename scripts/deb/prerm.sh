#!/bin/sh
# Takes back what postinst did. A profile of the administrator's own stays.
set -eu

profile=${DPKG_ROOT:-}/etc/apparmor.d/ycode-sandbox
if [ "$1" = remove ] && [ "$(readlink "$profile")" = ../../usr/share/ycode-sandbox/apparmor ]; then
    if [ -z "${DPKG_ROOT:-}" ] && aa-enabled --quiet 2>/dev/null; then
        apparmor_parser --remove "$profile" || true
    fi
    rm "$profile"
fi
