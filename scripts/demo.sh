#!/bin/sh
# Usage: demo.sh YSB
# The main job on a sample project, all inside a temporary directory.
set -eu

PATH=$(cd "$(dirname "$1")" && pwd):$PATH
top=$(mktemp -d)
trap 'chmod -R u+rwx "$top"; rm -rf "$top"' EXIT
trap 'exit 130' HUP INT TERM
export XDG_STATE_HOME="$top/state" XDG_CONFIG_HOME="$top/config"
unset MAKEFLAGS MAKELEVEL MFLAGS

bold=
plain=
if [ -t 1 ]; then
    bold=$(printf '\033[1m')
    plain=$(printf '\033[0m')
fi

explain() {
    printf '\n%s# %s%s\n' "$bold" "$1" "$plain"
}

# With no terminal to read from, `ysb run` keeps the draft and asks nothing.
show() {
    echo "\$ $*"
    "$@" </dev/null
}

show_failing() {
    if show "$@"; then
        echo "demo: that should have failed" >&2
        exit 1
    fi
}

cp -R "$(dirname "$0")/sample" "$top/hello"
cd "$top/hello"
echo 'API_TOKEN=not-for-builds' >.env
cp -R . "$top/original"

explain "A small C project, with a secret in .env."
show ls -A

explain "A command in the sandbox cannot see the secret."
show_failing ysb run -- cat .env

explain "Build a release. What it writes goes to a draft, and the project stays as it was."
show ysb run -- make release
show ls -A
diff -r . "$top/original"

explain "Review the draft. The whole diff has the new program too; these are its text files."
show ysb changes
echo '$ ysb diff'
ysb diff >"$top/patch"
awk '/^diff --git/ { wanted = $NF != "b/hello" } wanted' "$top/patch"

explain "Commit it: every change, or none."
show ysb commit
show ./hello
show ysb log

explain "Take it back."
show ysb undo
show ls -A
diff -r . "$top/original"
explain "The project is byte for byte what it was."
