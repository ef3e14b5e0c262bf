#!/bin/sh
# Usage: deps.sh install|check GROUP...
# Finds what the groups of packages.txt lack. `install` fetches it with apt; `check` only names it.
set -eu

action=$1
shift
wanted=" $* "
cc=${CC:-cc}
PATH=$PATH:/usr/sbin:/sbin

is_present() {
    case $1 in
    compiler) $cc --version ;;
    command) command -v "$2" ;;
    file) [ -e "$2" ] ;;
    header) printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$2" | $cc -E - ;;
    library) [ -f "$($cc -print-file-name="$2")" ] ;;
    module) /usr/bin/python3 -c "import $2" || python3 -c "import $2" ;;
    runtime) ls "$(clang -print-runtime-dir)"/libclang_rt."$2"* ;;
    esac >/dev/null 2>&1
}

find_missing() {
    while read -r group package kind what; do
        case $wanted in
        *" $group "*) is_present "$kind" "$what" </dev/null || echo "$package" ;;
        esac
    done <"$(dirname "$0")/packages.txt" | sort -u | xargs
}

give_up() {
    printf 'Missing packages (by their Debian names): %s\n%s\n' "$missing" "$1" >&2
    exit 1
}

missing=$(find_missing)
[ -n "$missing" ] || exit 0
[ "$action" = install ] || give_up "Install them, or run: make deps"
command -v apt-get >/dev/null || give_up "Install their equivalents, static libraries included, and try again."

sudo=
if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || give_up "There is no sudo here. As root, run: apt-get install $missing"
    sudo=sudo
fi

echo "Installing with ${sudo:+sudo }apt-get: $missing"
# One unreachable source fails the update, though the others may have all that is needed.
$sudo apt-get -qq update || true
# shellcheck disable=SC2086 # one word for each package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing >/dev/null

missing=$(find_missing)
[ -z "$missing" ] || give_up "apt installed them, but the compiler or the shell does not find them."
