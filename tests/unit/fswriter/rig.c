#include "tests/unit/fswriter/rig.h"

#include "common/os/system.h"
#include "common/os/volume.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/tree.h"
#include "fswriter/plan.h"
#include "tests/unit/fswriter/journal_peer.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

sb_writer writer = {.journal = {.input = OS_NONE, .output = OS_NONE}};
sb_outcome outcome;
size_t findings;

static rig_hook journal_hook;
static const char *distant_state, *last_draft;

static SB_RESULT hooked_append(const sb_call *call)
{
    if (journal_hook)
        SB_TRY(journal_hook(&((sb_append_transaction *)call->request)->record));
    return history_append(call);
}

static const sb_route journal_routes[] = {
    {audit_entry_schema, audit_append},
    {trim_audit_schema, audit_trim},
    {claim_schema, history_claim},
    {release_schema, history_release},
    {append_transaction_schema, hooked_append},
    {rewrite_history_schema, history_rewrite},
    {find_transactions_schema, history_find},
    {0},
};

static void stop_journal(void)
{
    channel_close(&writer.journal);
    cr_assert(peer_await());
}

void rig_restart_journal(rig_hook hook)
{
    stop_journal();
    journal_client client = {OS_NONE, writer.site.workspace_id, channel_open("a role", OS_NONE, OS_NONE),
                             .claim_lock = OS_NONE, .replacement = OS_NONE};
    writer.journal = channel_open("journald", OS_NONE, OS_NONE);
    ASSERT_OK(site_area(&writer.site, AREA_JOURNAL, &client.dir));
    ASSERT_OK(os_pipe(&client.channel.input, &writer.journal.output));
    ASSERT_OK(os_pipe(&writer.journal.input, &client.channel.output));
    journal_hook = hook;
    peer_start(client, journal_routes, &writer.journal);
}

static void open_site(const char *state)
{
    char *argv[] = {"fswriter", (char *)state, (char *)fixture_absolute("w"),
                    (char *)fixture_absolute("home")};
    arena_release(&writer.site.arena);
    ASSERT_OK(site_open(SB_COUNT(argv), argv, &writer.site));
    ASSERT_OK(site_area(&writer.site, AREA_DRAFTS, &writer.drafts));
    ASSERT_OK(site_area(&writer.site, AREA_TRANSACTIONS, &writer.transactions));
    rig_restart_journal(NULL);
}

void rig_begin(void)
{
    fixture_begin();
    fixture_drop_root();
    signal(SIGIO, SIG_IGN);
    fixture_mkdir("w");
    open_site(fixture_absolute("state"));
}

void rig_use_distant_state(void)
{
    distant_state = mkdtemp(arena_text(&fixture_arena, "/dev/shm/ysb-unit-XXXXXX"));
    if (!distant_state || os_same_mount(fixture_dir, fixture_open(distant_state)))
        cr_skip_test("/dev/shm is not a second file system");
    open_site(distant_state);
}

void rig_end(void)
{
    stop_journal();
    if (distant_state)
        ASSERT_OK(tree_remove(fixture_open("/dev/shm"), path_name(distant_state)));
    arena_release(&writer.site.arena);
    fixture_end();
}

static const char *in_workspace(const char *path)
{
    return path_join(&fixture_arena, "w", path);
}

static sb_file_state present_state(const char *path)
{
    SCOPED_CURSOR cursor = cursor_at(writer.site.workspace);
    os_dir parent;
    os_status status;
    ASSERT_OK(cursor_status(&cursor, path, &parent, &status));
    sb_file_state state = state_of(&status);
    if (status.kind == OS_SYMLINK)
        ASSERT_OK(os_read_link(&fixture_arena, parent, path_name(path), &state.target));
    return state;
}

static sb_change change_of(const char *word, const char *content)
{
    bool deletes = *word == '-';
    size_t size = strcspn(word += deletes, "=>");
    sb_change change = {arena_copy(&fixture_arena, word, size - (word[size - 1] == '/'))};
    sb_file_state parent = present_state(path_parent(&fixture_arena, change.path));
    change.before = present_state(change.path);
    change.parent_inode = parent.inode;
    change.parent_birth = parent.birth;
    if (word[size] == '=' || (word[size] == '>' && !os_has_symlinks)) {
        const char *copy = path_join(&fixture_arena, content, change.path);
        fixture_write(copy, word + size + (word[size] == '='));
        os_status status = fixture_status(copy);
        change.after = state_of(&status);
    } else if (word[size] == '>') {
        change.after = (sb_file_state){OS_SYMLINK, 0777, strlen(word + size + 1), .target = word + size + 1};
    } else if (!deletes) {
        change.after = (sb_file_state){OS_DIRECTORY, 0755};
    }
    return change;
}

void rig_draft(const char *words)
{
    last_draft = id_new(&fixture_arena);
    const char *draft = arena_format(&fixture_arena, "%s/" AREA_DRAFTS "/%s/%s", writer.site.state_path,
                                     writer.site.workspace_id, last_draft);
    const char *content = path_join(&fixture_arena, draft, DRAFT_CONTENT);
    change_list changes = {0};
    fixture_mkdir(content);
    for (char *rest = arena_text(&fixture_arena, words); rest;)
        SB_PUSH(&fixture_arena, &changes, change_of(strsep(&rest, " "), content));
    sb_draft_header header = {.info = {last_draft, "01", .created = os_now(), .changes = changes.count},
                              .workspace_id = writer.site.workspace_id,
                              .boot_id = os_boot_id()};
    OS_SCOPED os_dir dir = OS_NONE;
    ASSERT_OK(os_open_root(draft, &dir));
    ASSERT_OK(change_set_write(dir, &header, changes));
}

// The replies go through a file, so that they are decoded as a host would.
sb_error rig_ask(sb_error (*handle)(const sb_call *call), const void *request)
{
    __attribute__((cleanup(channel_close))) sb_channel peer = channel_open("the host", OS_NONE, OS_NONE);
    SB_SCOPED_ARENA arena = {0};
    os_status status;
    ASSERT_OK(os_remove(fixture_dir, "replies", OS_FILE));
    ASSERT_OK(os_create_file(fixture_dir, "replies", &peer.output));
    ASSERT_OK(os_open_file(fixture_dir, "replies", &peer.input, &status));
    ASSERT_OK(channel_finish(&peer, handle(&(sb_call){&writer, &peer, &arena, request})));
    findings = 0;
    for (sb_message item;;) {
        SB_TRY(channel_next(&peer, &fixture_arena, SB_ALLOWED(outcome_schema, finding_schema), &item));
        if (!item.schema)
            return SB_OK;
        if (item.schema == outcome_schema())
            outcome = *SB_AS(outcome, item);
        else
            findings++;
    }
}

sb_error rig_commit_as(sb_commit_draft request)
{
    request.draft = last_draft;
    request.revision = request.revision ? request.revision : "";
    request.policy.name = request.policy.json.size ? "policy.json" : "";
    return rig_ask(request_commit, &request);
}

sb_error rig_commit(void)
{
    return rig_commit_as((sb_commit_draft){0});
}

const char *rig_apply(const char *words)
{
    rig_draft(words);
    ASSERT_OK(rig_commit());
    return outcome.transaction;
}

sb_error rig_undo(const char *id)
{
    return rig_ask(request_undo, &(sb_undo){id});
}

sb_error rig_redo(const char *id)
{
    return rig_ask(request_redo, &(sb_redo){id});
}

sb_error rig_recover(bool keep_current)
{
    return rig_ask(request_recover, &(sb_recover){keep_current});
}

static void describe_directory(const char *path, sb_texts *words)
{
    OS_SCOPED os_dir dir = OS_NONE;
    os_entries entries;
    ASSERT_OK(os_open_beneath(writer.site.workspace, path, &dir));
    ASSERT_OK(os_list(&fixture_arena, dir, &entries));
    SB_EACH(entry, entries) {
        const char *inner = path_join(&fixture_arena, path, entry->name);
        const char *mark = entry->kind == OS_FILE ? "=" : entry->kind == OS_SYMLINK ? ">" : "/";
        const char *rest =
            entry->kind == OS_FILE ? fixture_read(in_workspace(inner)) : present_state(inner).target;
        mark = entry->kind == OS_FILE && *rest == '>' ? "" : mark;
        SB_PUSH(&fixture_arena, words, arena_format(&fixture_arena, "%s%s%s", inner, mark, rest));
        if (entry->kind == OS_DIRECTORY)
            describe_directory(inner, words);
    }
}

const char *rig_tree(void)
{
    sb_texts words = {0};
    describe_directory("", &words);
    return rig_words(words);
}

const char *rig_words(sb_texts texts)
{
    SB_SCOPED_BUFFER all = {0};
    SB_EACH(text, texts)
        buffer_format(&all, "%s%s", all.size ? " " : "", *text);
    return arena_text(&fixture_arena, buffer_text(&all));
}

transaction_list rig_history(void)
{
    transaction_list found;
    ASSERT_OK(writer_find(&writer, &fixture_arena, &(sb_find_transactions){0}, &found));
    return found;
}

static const char *shelf_path(void)
{
    return arena_format(&fixture_arena, "%s/" AREA_TRANSACTIONS "/%s", writer.site.state_path,
                        writer.site.workspace_id);
}

const char *rig_stored(const char *name)
{
    const sb_transaction *record = rig_history().items;
    return arena_format(&fixture_arena, "%s/%s/%s", shelf_path(),
                        store_name(&fixture_arena, record, record->pass), name);
}

size_t rig_stores(void)
{
    os_entries stores;
    ASSERT_OK(os_list(&fixture_arena, fixture_open(shelf_path()), &stores));
    return stores.count;
}
