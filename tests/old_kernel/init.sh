#!/bin/sh
# Process 1 of the machine: makes it an ordinary system, runs /command, and switches it off.
set -eu
export PATH=/usr/bin:/usr/sbin HOME=/root LANG=C.UTF-8

mount_trees() {
    mkdir -p /proc /sys /run /root /var /dev/pts /dev/shm
    mkdir -m 1777 /tmp /var/tmp
    mount -t proc proc /proc
    mount -t sysfs sysfs /sys
    mount -t devpts -o ptmxmode=666 devpts /dev/pts
    # The tests keep state roots there, which this kernel's tmpfs cannot hold.
    mount -t ext4 -o noinit_itable /dev/vdb /dev/shm
    chmod 1777 /dev/shm
    mount -t cgroup2 -o nsdelegate cgroup2 /sys/fs/cgroup
    ln -s /proc/self/fd /dev/fd
    ln -s fd/0 /dev/stdin
    ln -s fd/1 /dev/stdout
    ln -s fd/2 /dev/stderr
}

add_accounts() {
    printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/nonexistent:/bin/sh >/etc/passwd
    printf '%s\n' root:x:0: users:x:100: nogroup:x:65534: >/etc/group
    (umask 077 && echo 'root:*:::::::' >/etc/shadow)
    echo '127.0.0.1 localhost' >/etc/hosts
}

# As systemd does for a user's session: the user owns a subtree, and works in a leaf of it.
delegate() {
    mkdir -p "$1/tests"
    echo '+memory +pids +cpu' >/sys/fs/cgroup/cgroup.subtree_control
    echo '+memory +pids +cpu' >"$1/cgroup.subtree_control"
    chown -R nobody "$1"
    echo $$ >"$1/tests/cgroup.procs"
}

mount_trees
add_accounts
busybox ip link set lo up
delegate /sys/fs/cgroup/delegated
echo "Linux $(uname -r)"

YSB_PATIENCE=300 xargs --null --arg-file=/command sh -c '"$@"; echo $? >/dev/ttyS1' sh
busybox poweroff -f
