#!/bin/sh
# Usage: fetch.sh DIRECTORY [PACKAGE.deb]
# Takes the kernel and the few modules that the machine needs out of Debian's package, installing nothing.
set -eu

into=$1
package=${2:-}
modules="virtio_pci virtio_blk 9pnet_virtio 9p crc32c_generic ext4 loop overlay"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [ -z "$package" ]; then
    name=$(apt-cache depends linux-image-amd64 | grep -o 'linux-image-6\.1\..*') || {
        echo "apt offers no Linux 6.1 here. Give Debian 12's with KERNEL_PACKAGE=FILE.deb" >&2
        exit 1
    }
    (cd "$scratch" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$name")
    package=$(echo "$scratch"/*.deb)
fi
dpkg-deb --extract "$package" "$scratch/files"

# Numbers the modules in the order in which they must be loaded.
take() {
    for taken in "$into"/modules/*."$1".ko; do
        [ ! -e "$taken" ] || return 0
    done
    set -- "$1" "$(find "$scratch/files" -name "$1.ko")"
    for needed in $(tr '\0' '\n' <"$2" | sed -n 's/^depends=//p' | tr , ' '); do
        take "$needed"
    done
    count=$((count + 1))
    cp "$2" "$into/modules/$count.$1.ko"
}

rm -rf "$into/modules"
mkdir -p "$into/modules"
count=10
for module in $modules; do
    take "$module"
done
cp "$scratch"/files/boot/vmlinuz-* "$into/vmlinuz"
