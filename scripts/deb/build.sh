#!/bin/sh
# Usage: build.sh ROOT DIRECTORY
# Makes a Debian package in DIRECTORY of the installation in ROOT/usr, to which it adds the documentation.
set -eu
umask 022

root=$1
directory=$2
here=$(dirname "$0")
doc=$root/usr/share/doc/ycode-sandbox
version=$(sed -n 's/^ *"version": "\(.*\)",$/\1/p' "$root/usr/libexec/ycode-sandbox/manifest.json")
maintainer=${DEB_MAINTAINER:-$(git log -1 --format='%an <%ae>')}
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}
export SOURCE_DATE_EPOCH

# The packages of the static libraries.
libraries=$(awk '$1 == "build" && $2 ~ /-dev$/ && $2 != "libseccomp-dev" { print $2 }' "$here/../packages.txt")

add_documentation() {
    python3 -B "$here/manual.py" "$root/usr" "$root/usr/share/man"
    install -D -m 644 -t "$doc" README.md
    install -D -m 644 -t "$doc/docs" docs/*.md docs/*.png docs/*.svg
    printf 'ycode-sandbox (%s) unstable; urgency=medium\n\n  * See NEWS.gz.\n\n -- %s  %s\n' "$version" \
        "$maintainer" "$(date -uR -d "@$SOURCE_DATE_EPOCH")" >"$doc/changelog"
    cp CHANGELOG.md "$doc/NEWS"
    gzip -9n "$doc/changelog" "$doc/NEWS" "$root"/usr/share/man/*/*
    {
        printf 'YCode Sandbox\nCopyright %s %s\n\n' "$(date -u +%Y -d "@$SOURCE_DATE_EPOCH")" "$maintainer"
        echo "The executables contain these libraries, whose terms are in libraries/:"
        for library in $libraries; do
            install -D -m 644 "/usr/share/doc/$library/copyright" "$doc/libraries/$library"
            echo "  $library"
        done
    } >"$doc/copyright"
}

add_control() {
    # shellcheck disable=SC2016,SC2086 # the fields are dpkg's, and each library is a word
    built_using=$(dpkg-query -W -f '${source:Package} (= ${source:Version})\n' $libraries | sort -u | paste -sd , -)
    size=$(du -sk --apparent-size "$root" | cut -f 1)
    install -D -m 755 "$here/postinst.sh" "$root/DEBIAN/postinst"
    install -m 755 "$here/prerm.sh" "$root/DEBIAN/prerm"
    echo "interest-noawait /etc/apparmor.d/abi" >"$root/DEBIAN/triggers"
    sed -e "s|@VERSION@|$version|" -e "s|@ARCHITECTURE@|$(dpkg --print-architecture)|" -e "s|@SIZE@|$size|" \
        -e "s|@MAINTAINER@|$(printf %s "$maintainer" | sed 's/[\\&|]/\\&/g')|" \
        -e "s|@BUILT_USING@|$built_using|" "$here/control.in" >"$root/DEBIAN/control"
    (cd "$root" && find usr -type f | LC_ALL=C sort | xargs -d '\n' md5sum >DEBIAN/md5sums)
}

install -m 644 "$here/apparmor" "$root/usr/share/ycode-sandbox/apparmor"
install -D -m 644 "$here/lintian-overrides" "$root/usr/share/lintian/overrides/ycode-sandbox"
# Debian's zsh looks for a package's completions under another name.
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
add_documentation
add_control
chmod -R go=u,go-w "$root"
dpkg-deb --root-owner-group --build "$root" "$directory"
