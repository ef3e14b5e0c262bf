#!/bin/sh
# Usage: install.sh STAGE PREFIX FILE...
# Each file arrives by rename, so a program that is running, or starting, never sees half of one.
set -eu

stage=$1
prefix=$2
shift 2

# Not every shell expands the tilde in `make install PREFIX=~/.local`.
case $prefix in
\~ | \~/*) prefix=$HOME${prefix#\~} ;;
esac

umask 022
for file; do
    mode=644
    [ ! -x "$stage/$file" ] || mode=755
    mkdir -p "$prefix/${file%/*}"
    install -m $mode "$stage/$file" "$prefix/$file.new"
done
for file; do
    mv -fT "$prefix/$file.new" "$prefix/$file"
done
