#include "launcher/run/fence/linux/family.h"

#include "common/os/dir.h"
#include "common/os/linux/native.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

// Bounds a walk up the parents, whose numbers could be reused under it.
enum { STEPS_MAX = 1 << 16 };

static pid_t founder, founders_group;

// The name in brackets may hold anything, brackets too.
static bool examine(pid_t process, family_member *member)
{
    char text[256];
    (void)snprintf(text, sizeof text, "/proc/%d/stat", process);
    OS_SCOPED os_file file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t size = file == OS_NONE ? -1 : read(file, text, sizeof text - 1);
    text[SB_MAX(size, 0)] = 0;
    char *rest = strrchr(text, ')');
    if (!rest || strlen(rest) < strlen(") S "))
        return false;
    member->id = process;
    member->parent = (pid_t)strtol(rest + strlen(") S "), &rest, 10);
    member->group = (pid_t)strtol(rest, NULL, 10);
    return true;
}

sb_error family_found(void)
{
    char self[16] = {0};
    founder = getpid();
    founders_group = getpgrp();
    LINUX_TRY(readlink("/proc/self", self, sizeof self - 1), "read", "/proc");
    if (strtol(self, NULL, 10) != founder)
        return error_new(SB_ISOLATION, "/proc shows the processes of another pid namespace");
    LINUX_TRY(prctl(PR_SET_CHILD_SUBREAPER, 1), "adopt", "orphans");
    return SB_OK;
}

// When a parent dies on the way up, its children have a new one by then.
bool family_has(pid_t process)
{
    family_member member = {.parent = process};
    for (int steps = 0; steps < STEPS_MAX && member.parent > 1; steps++) {
        bool at_start = member.parent == process;
        if (member.parent == founder)
            return !at_start;
        if (examine(member.parent, &member))
            continue;
        if (at_start)
            break;
        member.parent = process;
    }
    return member.parent == founder && process != founder;
}

static int by_id(const void *a, const void *b)
{
    return ((const family_member *)a)->id - ((const family_member *)b)->id;
}

static bool descends(family_members all, const family_member *member)
{
    for (size_t steps = 0; steps < all.count && member->parent > 0; steps++) {
        if (member->parent == founder)
            return true;
        const family_member *parent =
            bsearch(&(family_member){member->parent}, all.items, all.count, sizeof *member, by_id);
        if (!parent)
            return family_has(member->id);
        member = parent;
    }
    return false;
}

family_members family_list(sb_arena *arena)
{
    family_members all = {0}, ours = {0};
    OS_SCOPED os_dir proc = OS_NONE;
    os_entries entries = {0};
    if (os_open_root("/proc", &proc) || os_list(arena, proc, &entries))
        return ours;
    SB_EACH(entry, entries) {
        family_member member;
        pid_t id = (pid_t)strtol(entry->name, NULL, 10);
        if (id > 0 && examine(id, &member))
            SB_PUSH(arena, &all, member);
    }
    if (all.count)
        qsort(all.items, all.count, sizeof(family_member), by_id);
    SB_EACH(member, all)
        if (descends(all, member))
            SB_PUSH(arena, &ours, *member);
    return ours;
}

bool family_has_group(pid_t group)
{
    SB_SCOPED_ARENA arena = {0};
    if (getpgid(group) == group && family_has(group))
        return true;
    family_members members = family_list(&arena);
    SB_EACH(member, members)
        if (member->group == group)
            return true;
    return false;
}

// Only our own children are signalled, and their groups: until we reap them, nobody else can get those
// numbers. Their children are ours in the next round. A signal to a group also reaches a child that is just
// being born.
static void kill_children(void)
{
    SB_SCOPED_ARENA arena = {0};
    family_members members = family_list(&arena);
    SB_EACH(member, members) {
        if (member->parent != founder)
            continue;
        kill(member->id, SIGKILL);
        pid_t group = getpgid(member->id);
        if (group > 1 && group != founders_group)
            kill(-group, SIGKILL);
    }
}

void family_end(void)
{
    for (;;) {
        pid_t reaped;
        while ((reaped = waitpid(-1, NULL, WNOHANG | __WALL)) > 0) {
        }
        if (reaped < 0 && errno == ECHILD)
            return;
        kill_children();
        errors_release();
        nanosleep(&(struct timespec){0, SB_MILLISECOND / 5}, NULL);
    }
}
