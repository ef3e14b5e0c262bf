#!/busybox sh
# shellcheck shell=sh
# The initramfs. It hands over to a disk, since a run cannot pivot away from the initial root.
set -eu

for module in /modules/*; do
    /busybox insmod "$module"
done

attach() {
    /busybox mkdir -p "/disk$1"
    target=/disk$1
    shift
    /busybox mount "$@" "$target"
}

/busybox mkdir -p /dev
/busybox mount -t devtmpfs dev /dev
shared=ro,trans=virtio,version=9p2000.L,msize=512000
attach / -t ext4 -o noinit_itable /dev/vda
attach /dev -t devtmpfs dev
attach /usr -t 9p -o "$shared,cache=loose" usr
# Not cached, so that a shell in the machine sees each new build.
attach /mnt/stage -t 9p -o "$shared" stage
attach /mnt/tests -t 9p -o "$shared" tests
exec /busybox switch_root /disk /init
