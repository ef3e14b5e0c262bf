#!/bin/sh
# AppArmor before 4.0 needs no profile, and one that it cannot parse would fail its service at boot.
# So the profile is linked into place only where 4.0 is there, which a trigger notices later too.
set -eu

profiles=${DPKG_ROOT:-}/etc/apparmor.d
case $1 in
configure | triggered) [ -e "$profiles/abi/4.0" ] || exit 0 ;;
*) exit 0 ;;
esac

[ -e "$profiles/ycode-sandbox" ] || ln -sf ../../usr/share/ycode-sandbox/apparmor "$profiles/ycode-sandbox"
if [ -z "${DPKG_ROOT:-}" ] && aa-enabled --quiet 2>/dev/null; then
    apparmor_parser --replace --skip-read-cache "$profiles/ycode-sandbox" ||
        echo "The AppArmor profile was not loaded. Check with: ysb maintain self-test" >&2
fi
