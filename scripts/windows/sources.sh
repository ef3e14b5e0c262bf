#!/bin/sh
# Usage: sources.sh DIRECTORY PACKAGE...
# Unpacks Debian's source of each package into DIRECTORY/PACKAGE. apt checks the signatures, and works on
# lists of its own, so the machine's sources stay as they are.
set -eu

mkdir -p "$1"
cd "$1"
shift
mkdir -p apt/lists/partial apt/parts

own_apt() {
    apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::Cache="$OWN" -o Dir::State::Lists="$OWN/lists" \
        -o Dir::Etc::SourceList="$OWN/sources.list" -o Dir::Etc::SourceParts="$OWN/parts" "$@"
}
OWN=$PWD/apt

if [ ! -e apt/updated ]; then
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Identifier: Packages' 'Origin: Debian' 'Component: main' | sort -u >apt/sources.list
    if [ ! -s apt/sources.list ]; then
        echo "The Windows build takes its libraries from Debian's sources. On Debian, run: apt-get update" >&2
        exit 1
    fi
    own_apt update
    touch apt/updated
fi

rm -rf downloads "$@"
mkdir downloads
(cd downloads && own_apt source --download-only --only-source "$@" >/dev/null)
for package; do
    dpkg-source --no-check --no-copy -x downloads/"$package"_*.dsc "$package" >/dev/null 2>&1
done
rm -rf downloads
