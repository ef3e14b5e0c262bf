#!/bin/sh
# Usage: manifest.sh LIBEXEC SOURCE_DIGEST_FILE COMPONENT...
# Prints the manifest against which a host checks each executable and bridge client.
set -eu

libexec=$1
sources=$(cut -d'"' -f2 "$2")
shift 2

defined() {
    sed -n "s/^#define $1 //p" common/base/version.h
}

printf '{\n  "version": %s,\n  "protocol": %s,\n  "sources": "%s",\n  "components": [' \
    "$(defined SB_VERSION)" "$(defined SB_PROTOCOL)" "$sources"
separator=
for name; do
    path=$name
    journal=false
    case $name in
    ysb) path=../../bin/ysb ;;
    */*) name=${path##*/} ;;
    ysb-bridge | *.*) path=bridge/$name ;;
    launcher | fswriter | egress) journal=true ;;
    esac
    [ -e "$libexec/$path" ] || path=$path.exe
    digest=$(sha256sum <"$libexec/$path")
    printf '%s\n    {"name": "%s", "path": "%s", "sha256": "%s", "journal": %s}' \
        "$separator" "$name" "$path" "${digest%% *}" $journal
    separator=,
done
printf '\n  ]\n}\n'
