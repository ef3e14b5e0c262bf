#include "common/paths/rules.h"

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/os/names.h"
#include "common/paths/git_credentials.h"
#include "common/paths/path.h"
#include "common/store/content.h"

#include <string.h>

static const char secret_names[] = ".env\n.env.*\n!.env.*example\n!.env.*sample\n!.env.*template\n"
                                   "id_rsa\nid_dsa\nid_ecdsa\nid_ecdsa_sk\nid_ed25519\nid_ed25519_sk\n"
                                   "*.key\n*.p12\n*.pfx\n*.ppk\n.netrc\n.pypirc\n.git-credentials\n"
                                   ".ssh/\n.aws/\n.gnupg/\n.kube/\n";
static const char suspect_names[] =
    "*.pem\n*.pub\n.npmrc\nid_*\n!id_*.*\nid_rsa*\nid_dsa*\nid_ecdsa*\nid_ed25519*\n"
    "*_rsa\n*_dsa\n*_ecdsa\n*_ed25519\n*_key\n.gitconfig\n.gitconfig[._-]*\n";
static const char held_names[] = ".envrc\n.vscode\n.idea\n.devcontainer\n.devcontainer.json\n.mcp.json\n"
                                 ".claude\n.codex\n.cursor\n.gemini\n.ycode\n.husky\n";
static const char package_names[] = "node_modules/\nsite-packages/\n";

// Inside a git directory, at any depth, since submodules and worktrees nest there.
static const char *const git_executes[] = {"hooks", "config", "commondir"};

static pattern_list from_lines(sb_arena *arena, const char *lines)
{
    pattern_list list = {0};
    patterns_add_lines(arena, &list, bytes_of(lines));
    return list;
}

static pattern_list from_texts(sb_arena *arena, sb_texts texts)
{
    pattern_list list = {0};
    SB_EACH(text, texts)
        patterns_add(arena, &list, os_fold_case(arena, *text));
    return list;
}

sb_rules rules_build(sb_arena *arena, const sb_policy *policy)
{
    return (sb_rules){
        .secret = from_lines(arena, secret_names),
        .suspect = from_lines(arena, suspect_names),
        .held = from_lines(arena, held_names),
        .packages = from_lines(arena, package_names),
        .barred = from_texts(arena, policy->hidden),
        .exempt = from_texts(arena, policy->exempt),
        .denied = from_texts(arena, policy->denied),
    };
}

const char *rules_fingerprint(sb_arena *arena, const sb_policy *policy)
{
    SB_SCOPED_BUFFER all = {0};
    buffer_format(&all, "%s %s %s %s", secret_names, suspect_names, held_names, package_names);
    message_encode(&all, SB_MESSAGE(policy));
    return digest_name(arena, buffer_bytes(&all));
}

static bool matches(const pattern_list *list, const char *path, bool is_directory)
{
    return list->count && patterns_match(list, path, is_directory) == PATTERN_MATCHES;
}

static rule_verdict git_verdict(rule_verdict parent, const char *path, bool is_directory)
{
    const char *name = path_name(path);
    if (text_equal(name, ".git"))
        return is_directory ? RULE_IN_GIT : RULE_HELD;
    if (!(parent & RULE_IN_GIT))
        return 0;
    // A branch may be called anything, and git executes none.
    const char *inside = strstr(path, ".git/");
    if (text_starts_with(inside, ".git/refs/") || text_starts_with(inside, ".git/logs/"))
        return strstr(inside, "/.git/") ? RULE_HELD : !is_directory && git_is_reflog(path) ? RULE_SUSPECT : 0;
    if (!is_directory && git_is_config_name(name))
        return RULE_HELD | RULE_SUSPECT;
    for (size_t i = 0; i < SB_COUNT(git_executes); i++)
        if (text_equal(name, git_executes[i]))
            return RULE_HELD;
    // Where `credential.helper = store --file` is usually pointed.
    if (!is_directory && (text_equal(name, "credentials") || strstr(name, "git-credentials")))
        return RULE_SECRET;
    return !is_directory && (git_is_config(path) || git_is_reflog(path)) ? RULE_SUSPECT : 0;
}

static rule_verdict built_in_verdict(const sb_rules *rules, const char *name, bool is_directory)
{
    if (matches(&rules->secret, name, is_directory))
        return RULE_SECRET;
    if (matches(&rules->held, name, is_directory))
        return RULE_HELD;
    if (is_directory)
        return matches(&rules->packages, name, true) ? RULE_IN_PACKAGE : 0;
    return matches(&rules->suspect, name, false) ? RULE_SUSPECT : 0;
}

rule_verdict rules_step(const sb_rules *rules, rule_verdict parent, const char *path, bool is_directory)
{
    SB_SCOPED_ARENA arena = {0};
    path = os_fold_case(&arena, path);
    const char *name = path_name(path);
    rule_verdict verdict = (parent & ~RULE_SUSPECT) | git_verdict(parent, path, is_directory);
    if (!(parent & (RULE_IN_PACKAGE | RULE_IN_GIT)))
        verdict |= built_in_verdict(rules, name, is_directory);
    if (matches(&rules->barred, path, is_directory))
        verdict |= RULE_BARRED;
    if (matches(&rules->denied, path, is_directory))
        verdict |= RULE_DENIED;
    // As in gitignore, nothing inside a hidden directory can be brought back.
    if (!(parent & RULE_HIDDEN) && matches(&rules->exempt, path, is_directory))
        verdict |= RULE_EXEMPT;
    if (verdict & RULE_EXEMPT && !(parent & RULE_HIDDEN))
        verdict &= (rule_verdict) ~(RULE_HIDDEN | RULE_SUSPECT);
    return path_name_is_reserved(name) ? verdict | RULE_BARRED : verdict;
}

static rule_verdict verdict_on_parent(rule_judge *judge, const char *path)
{
    sb_buffer *parent = &judge->parent, *verdicts = &judge->verdicts;
    while (parent->size && !(path_below(buffer_text(parent), path) && path[parent->size])) {
        buffer_resize(parent, path_parent_size(buffer_text(parent)));
        verdicts->size--;
    }
    rule_verdict verdict = verdicts->size ? verdicts->data[verdicts->size - 1] : 0;
    for (const char *slash = path + parent->size; *slash && (slash = strchr(slash + 1, '/'));) {
        buffer_add(parent, path + parent->size, (size_t)(slash - path) - parent->size);
        verdict = rules_step(judge->rules, verdict, buffer_text(parent), true);
        buffer_add(verdicts, &verdict, 1);
    }
    return verdict;
}

rule_verdict rules_judge(const sb_rules *rules, const char *path, bool is_directory)
{
    SCOPED_JUDGE judge = {.rules = rules};
    return rules_step(rules, verdict_on_parent(&judge, path), path, is_directory);
}

rule_verdict rules_judge_change(rule_judge *judge, const sb_change *change)
{
    rule_verdict parent = verdict_on_parent(judge, change->path), verdict = 0;
    unsigned before = change->before.kind, after = change->after.kind;
    if (before != OS_ABSENT)
        verdict = rules_step(judge->rules, parent, change->path, before == OS_DIRECTORY);
    if (after != OS_ABSENT && after != before)
        verdict |= rules_step(judge->rules, parent, change->path, after == OS_DIRECTORY);
    return verdict;
}

void judge_release(rule_judge *judge)
{
    buffer_release(&judge->parent);
    buffer_release(&judge->verdicts);
}

// A token that is only `${NAME}` comes from the environment, and is no secret here.
static bool has_npm_token(char *text)
{
    for (char *line = text, *end; *line; line = end + 1) {
        end = line + strcspn(line, "\n");
        bool last = !*end;
        *end = 0;
        const char *value = strchr(line, '='), *address = strstr(line, "://");
        if (value && (strstr(line, "_auth") || strstr(line, "_password"))) {
            value += 1 + strspn(value + 1, " \t\r\"'");
            if (*value && !text_starts_with(value, "${"))
                return true;
        }
        if (address && address[3 + strcspn(address + 3, "/@")] == '@')
            return true;
        if (last)
            break;
    }
    return false;
}

// A file that only ends like a key's name may be a program that mentions keys.
static bool has_key(sb_bytes content, const char *name)
{
    bool guessed = !strchr(name, '.') && !text_starts_with(name, "id_");
    if (guessed && !text_starts_with((const char *)text_without_bom(content).data, "-----BEGIN "))
        return false;
    return text_contains(content, "PRIVATE KEY--") || text_contains(content, "PRIVATE KEY BLOCK--");
}

bool rules_is_secret(sb_bytes content, const char *name)
{
    SB_SCOPED_ARENA arena = {0};
    SB_SCOPED_BUFFER text = {0};
    name = os_fold_case(&arena, name);
    if (git_looks_like_reflog(content))
        return text_contains(content, "://") && git_credentials_remove(content, &text);
    if ((git_is_config_name(name) || git_looks_like_config(content)) &&
        git_credentials_remove(content, &text))
        return true;
    buffer_resize(&text, 0);
    // Dropping NULs also reads what was saved as UTF-16.
    uint8_t *into = buffer_reserve(&text, content.size);
    size_t kept = 0;
    for (size_t i = 0; i < content.size; i++)
        if (content.data[i])
            into[kept++] = content.data[i];
    buffer_resize(&text, kept);
    return has_key(buffer_bytes(&text), name) ||
           (text_equal(name, ".npmrc") && has_npm_token((char *)text.data));
}

bool rules_find_secret(os_dir dir, const char *name)
{
    return rules_find_secret_behind(dir, name, name);
}

// Git could not commit in a run if a reflog were hidden for its length alone.
static bool is_reflog(os_dir dir, const char *name)
{
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    uint8_t start[256];
    size_t got;
    return !os_open_file(dir, name, &file, &status) && !os_read_at(file, 0, start, sizeof start, &got) &&
           git_looks_like_reflog((sb_bytes){start, got});
}

bool rules_find_secret_behind(os_dir dir, const char *name, const char *link_name)
{
    SB_SCOPED_BUFFER content = {0};
    sb_error error = content_load(dir, name, RULES_SUSPECT_MAX, &content);
    if (error_is(error, SB_LIMIT) && is_reflog(dir, name))
        error = content_load(dir, name, SB_GIB, &content);
    return error ? error->code != SB_NOT_FOUND : rules_is_secret(buffer_bytes(&content), link_name);
}
