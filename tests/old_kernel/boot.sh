#!/bin/sh
# Usage: boot.sh KERNEL-DIRECTORY STAGE COMMAND...
# Runs the command as root in a throwaway machine without a network, and exits as it does. The machine
# reads this one's /usr, the stage at /mnt/stage and the system tests at /mnt/tests.
set -eu

kernel=$1
stage=$2
shift 2
here=$(dirname "$0")
PATH=$PATH:/usr/sbin:/sbin

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

make_initramfs() {
    mkdir "$1"
    cp -r "$(command -v busybox)" "$kernel/modules" "$1"
    install "$here/early.sh" "$1/init"
    (cd "$1" && find . | busybox cpio -o -H newc 2>/dev/null) >"$1.cpio"
}

# Of /etc it takes only what the programs in /usr cannot do without.
make_disk() {
    root=$1
    shift
    mkdir -p "$root/etc"
    cp -a /etc/alternatives /etc/ld.so.cache "$root/etc"
    ln -s usr/bin usr/sbin usr/lib usr/lib64 "$root"
    install "$here/init.sh" "$root/init"
    printf '%s\0' "$@" >"$root/command"
    chmod -R a+rX "$root"
    mkfs.ext4 -q -O has_journal -E lazy_journal_init -d "$root" "$root.ext4" 4G >/dev/null
}

share() {
    echo "local,mount_tag=$1,path=$2,readonly=on,security_model=none,multidevs=remap"
}

make_initramfs "$scratch/early"
make_disk "$scratch/root" "$@"
# It stands in for a tmpfs, so it must not count as durable.
mkfs.ext4 -q -O ^has_journal "$scratch/other.ext4" 4G >/dev/null

# The second serial port carries the exit code.
qemu-system-x86_64 -nodefaults -no-reboot -display none -nic none \
    -accel "${QEMU_ACCELERATOR:-tcg}" -smp 1 -m 2G \
    -kernel "$kernel/vmlinuz" -initrd "$scratch/early.cpio" \
    -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off cryptomgr.notests no_timer_check' \
    -drive "file=$scratch/root.ext4,format=raw,if=virtio,cache=unsafe" \
    -drive "file=$scratch/other.ext4,format=raw,if=virtio,cache=unsafe" \
    -virtfs "$(share usr /usr)" -virtfs "$(share stage "$stage")" -virtfs "$(share tests "$here/../system")" \
    -serial stdio -serial "file:$scratch/code"

code=$(tr -dc 0-9 <"$scratch/code")
[ -n "$code" ] || echo "The machine stopped before the command ended." >&2
exit "${code:-1}"
