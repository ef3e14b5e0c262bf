#include "common/paths/policy.h"

#include "common/base/text.h"
#include "common/net/endpoint.h"
#include "common/os/system.h"
#include "common/paths/path.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

typedef struct {
    sb_arena *arena;
    const sb_site *site;
    sb_parsed_policy *policy;
} parser;

typedef struct setting {
    const char *key;
    // Returns what the value has to be, or NULL if it was accepted.
    const char *(*read)(const parser *parser, const struct setting *setting, json_t *value);
    size_t offset;
    uint64_t least, most; // of a count; 0 is any above zero
    void (*add_path)(sb_arena *arena, const sb_site *site, const char *entry, sb_policy *policy);
} setting;

#define AT(member) offsetof(sb_parsed_policy, member)
#define MEMBER(parser, type, offset) ((type *)((char *)(parser)->policy + (offset)))

enum { ENTRY_MAX = 2048 };

static const sb_policy defaults = {
    .processes = 2048,
    .draft_entries = 1000000,
    .draft_bytes = 16 * SB_GIB,
    .file_bytes = 16 * SB_GIB,
    .history_days = 30,
    .history_bytes = 2 * SB_GIB,
};

static const sb_network_plan network_defaults = {
    .concurrent = 512, .connections = 100000, .timeout_ms = 30000};

static const sb_bridge_limits bridge_defaults = {
    .request_bytes = 8 * SB_KIB,
    .reply_bytes = SB_MIB,
    .chunk_bytes = 512 * SB_KIB,
    .concurrent = 8,
    .requests = 100000,
    .client_queue = 1024,
    .file_bytes = 64 * SB_MIB,
    .snapshots = 8,
    .snapshot_bytes = 128 * SB_MIB,
    .snapshot_idle_ms = 60000,
    .directory_entries = 100000,
    .read_timeout_ms = 4000,
    .reply_timeout_ms = 5000,
};

static const char *as_text(const parser *in, json_t *value)
{
    const char *text = json_string_value(value);
    return text && *text && strlen(text) <= ENTRY_MAX ? arena_text(in->arena, text) : NULL;
}

static const char *read_paths(const parser *in, const setting *self, json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *entry = as_text(in, json_array_get(value, i));
        if (!entry)
            return "a list of paths or patterns, none of them empty";
        const char *flaw = policy_path_flaw(in->arena, in->site, entry);
        if (flaw)
            return flaw;
        self->add_path(in->arena, in->site, entry, &in->policy->stored);
    }
    return json_is_array(value) ? NULL : "a list of paths or patterns";
}

static const char *read_names(const parser *in, const setting *self, json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *name = as_text(in, json_array_get(value, i));
        if (!name || strchr(name, '='))
            return "a list of variable names";
        SB_PUSH(in->arena, MEMBER(in, sb_texts, self->offset), name);
    }
    return json_is_array(value) ? NULL : "a list of variable names";
}

static const char *read_runtimes(const parser *in, const setting *self, json_t *value)
{
    in->policy->narrows_runtimes = true;
    return read_names(in, self, value) ? "a list of names such as \"node\" or \"python\"" : NULL;
}

static const char *read_devices(const parser *in, const setting *self, json_t *value)
{
    bool listed = !read_names(in, self, value);
    SB_EACH(path, in->policy->devices)
        listed = listed && text_starts_with(*path, "/dev/") && text_equal(*path, path_tidy(in->arena, *path));
    return listed ? NULL : "a list of paths below /dev";
}

static const char *read_variables(const parser *in, const setting *self, json_t *value)
{
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        const char *name = json_object_iter_key(at), *text = json_string_value(json_object_iter_value(at));
        if (!text || !*name || strchr(name, '='))
            return "an object of variable names and strings";
        SB_PUSH(in->arena, MEMBER(in, sb_texts, self->offset), arena_format(in->arena, "%s=%s", name, text));
    }
    return json_is_object(value) ? NULL : "an object of variable names and strings";
}

static const char *read_count(const parser *in, const setting *self, json_t *value)
{
    // To JSON, and so to the schema, 60000.0 and 6e4 are whole numbers too.
    double real = json_real_value(value);
    bool whole = real > 0 && real < (double)INT64_MAX && real == (double)(int64_t)real;
    int64_t count = whole ? (int64_t)real : json_integer_value(value);
    *MEMBER(in, uint64_t, self->offset) = (uint64_t)count;
    if (!self->most)
        return count > 0 ? NULL : "a whole number above zero";
    bool within = count > 0 && (uint64_t)count >= self->least && (uint64_t)count <= self->most;
    return within ? NULL
                  : arena_format(in->arena, "a whole number from %" PRIu64 " to %" PRIu64, self->least,
                                 self->most);
}

static bool is_text(json_t *value, const char *text)
{
    return json_is_string(value) && text_equal(json_string_value(value), text);
}

static const char *read_preset(const parser *in, const setting *self, json_t *value)
{
    (void)in, (void)self;
    return is_text(value, "default") || is_text(value, "strict") ? NULL : "\"default\" or \"strict\"";
}

// Before any other key, so that each of those can override it.
static void apply_strict(const parser *in)
{
    static const char *const hidden[] = {".git",          ".hg/",           ".svn/",
                                         "node_modules/", "site-packages/", ".venv/"};
    sb_policy *policy = &in->policy->stored;
    for (size_t i = 0; i < SB_COUNT(hidden); i++)
        SB_PUSH(in->arena, &policy->hidden, hidden[i]);
    policy->timeout_ms = 120000;
    policy->processes = 32;
    policy->draft_entries = 10000;
    policy->draft_bytes = 128 * SB_MIB;
    policy->file_bytes = 8 * SB_MIB;
    in->policy->memory_bytes = SB_GIB;
    sb_bridge_limits *bridge = &in->policy->bridge;
    bridge->reply_bytes = 24 * SB_KIB;
    bridge->chunk_bytes = 16 * SB_KIB;
    bridge->requests = 1024;
    bridge->client_queue = 32;
    bridge->file_bytes = 8 * SB_MIB;
    bridge->snapshot_bytes = 16 * SB_MIB;
    bridge->directory_entries = 128;
}

static const char *read_hosts(const parser *in, const setting *self, json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        net_endpoint host;
        const char *entry = as_text(in, json_array_get(value, i));
        if (!entry)
            return "a list of hosts, none of them empty";
        const char *flaw = endpoint_parse_pattern(entry, &host);
        if (flaw)
            return arena_format(in->arena, "a list of hosts, unlike \"%s\": %s", entry, flaw);
        SB_PUSH(in->arena, MEMBER(in, sb_texts, self->offset), entry);
    }
    return json_is_array(value) ? NULL : "a list of hosts";
}

static const char *read_schema(const parser *in, const setting *self, json_t *value)
{
    (void)in, (void)self;
    return json_is_string(value) ? NULL : "a string";
}

// docs/policy.schema.json has the same keys.
static const setting settings[] = {
    {"$schema", read_schema},
    {"preset", read_preset},
    {"filesystem.denyRead", read_paths, .add_path = policy_deny_read},
    {"filesystem.allowRead", read_paths, .add_path = policy_allow_read},
    {"filesystem.denyWrite", read_paths, .add_path = policy_deny_write},
    {"network.allowedDomains", read_hosts, AT(network.rules.allowed)},
    {"network.deniedDomains", read_hosts, AT(network.rules.denied)},
    {"runtimes", read_runtimes, AT(runtimes)},
    {"devices", read_devices, AT(devices)},
    {"env.pass", read_names, AT(environment)},
    {"env.set", read_variables, AT(environment)},
    {"limits.timeoutMs", read_count, AT(stored.timeout_ms)},
    {"limits.processes", read_count, AT(stored.processes)},
    {"limits.memoryBytes", read_count, AT(memory_bytes)},
    {"limits.outputBytes", read_count, AT(output_bytes), 1, SB_OUTPUT_MAX},
    {"limits.draftEntries", read_count, AT(stored.draft_entries)},
    {"limits.draftBytes", read_count, AT(stored.draft_bytes)},
    {"limits.fileBytes", read_count, AT(stored.file_bytes)},
    {"limits.bridgeRequestBytes", read_count, AT(bridge.request_bytes), 512, SB_ARGUMENT_MAX},
    {"limits.bridgeReplyBytes", read_count, AT(bridge.reply_bytes), 8192, SB_OUTPUT_MAX},
    {"limits.bridgeChunkBytes", read_count, AT(bridge.chunk_bytes), 1, SB_OUTPUT_MAX},
    {"limits.bridgeConcurrent", read_count, AT(bridge.concurrent), 1, BRIDGE_CONCURRENT_MAX},
    {"limits.bridgeRequests", read_count, AT(bridge.requests)},
    {"limits.bridgeClientQueue", read_count, AT(bridge.client_queue)},
    {"limits.bridgeFileBytes", read_count, AT(bridge.file_bytes)},
    {"limits.bridgeSnapshots", read_count, AT(bridge.snapshots)},
    {"limits.bridgeSnapshotBytes", read_count, AT(bridge.snapshot_bytes)},
    {"limits.bridgeSnapshotIdleMs", read_count, AT(bridge.snapshot_idle_ms), 1, INT32_MAX},
    {"limits.bridgeDirectoryEntries", read_count, AT(bridge.directory_entries)},
    {"limits.bridgeReadTimeoutMs", read_count, AT(bridge.read_timeout_ms), 1, INT32_MAX},
    {"limits.bridgeReplyTimeoutMs", read_count, AT(bridge.reply_timeout_ms), 1, INT32_MAX},
    {"limits.networkConcurrent", read_count, AT(network.concurrent), 1, NETWORK_CONCURRENT_MAX},
    {"limits.networkConnections", read_count, AT(network.connections)},
    {"limits.networkTimeoutMs", read_count, AT(network.timeout_ms), 1, INT32_MAX},
    {"history.days", read_count, AT(stored.history_days)},
    {"history.bytes", read_count, AT(stored.history_bytes)},
};

// A group's keys stand together in the table.
static SB_RESULT refuse_unknown(const char *key)
{
    SB_SCOPED_BUFFER known = {0};
    const char *dot = strrchr(key, '.'), *last = "";
    size_t prefix = dot ? (size_t)(dot - key) + 1 : 0;
    for (const setting *each = settings; each < settings + SB_COUNT(settings); each++) {
        if (strncmp(each->key, key, prefix) != 0)
            continue;
        const char *name = each->key + prefix;
        size_t size = strcspn(name, ".");
        if (strncmp(name, last, size + 1) != 0)
            buffer_format(&known, "%s%.*s", known.size ? ", " : "", (int)size, name);
        last = name;
    }
    return error_remedy(error_new(SB_POLICY, "unknown key \"%s\"", key),
                        "The keys that it may have there: %s.", buffer_text(&known));
}

static SB_RESULT read_object(const parser *in, const char *prefix, json_t *object);

static SB_RESULT read_key(const parser *in, const char *key, json_t *value)
{
    const char *group = arena_format(in->arena, "%s.", key);
    for (const setting *each = settings; each < settings + SB_COUNT(settings); each++) {
        if (text_starts_with(each->key, group))
            return json_is_object(value) ? read_object(in, group, value)
                                         : error_new(SB_POLICY, "\"%s\" must be an object", key);
        if (!text_equal(each->key, key))
            continue;
        const char *wanted = each->read(in, each, value);
        return wanted ? error_new(SB_POLICY, "\"%s\" must be %s", key, wanted) : SB_OK;
    }
    return refuse_unknown(key);
}

static SB_RESULT read_object(const parser *in, const char *prefix, json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at), *key = arena_format(in->arena, "%s%s", prefix, name);
        if (strchr(name, '.'))
            return error_new(SB_POLICY, "unknown key \"%s\": nest objects instead of using dots", key);
        SB_TRY(read_key(in, key, json_object_iter_value(at)));
    }
    return SB_OK;
}

static SB_RESULT read_json(const parser *in, sb_bytes text)
{
    json_error_t problem;
    json_object_seed(1); // its own seeding opens files, which a confined role cannot
    json_auto_t *root =
        json_loadb(text.size ? (const char *)text.data : "", text.size, JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        return error_new(SB_POLICY, "line %d: %s", problem.line, problem.text);
    if (is_text(json_object_get(root, "preset"), "strict"))
        apply_strict(in);
    return json_is_object(root) ? read_object(in, "", root)
                                : error_new(SB_POLICY, "it must be a JSON object");
}

sb_error policy_parse(sb_arena *arena, const sb_site *site, const sb_policy_source *source,
                      sb_parsed_policy *policy)
{
    *policy = (sb_parsed_policy){.stored = defaults,
                                 .memory_bytes = os_memory() / 2,
                                 .output_bytes = 2 * SB_MIB,
                                 .bridge = bridge_defaults,
                                 .network = network_defaults};
    if (!*source->name && !source->json.size)
        return SB_OK;
    return error_wrap(read_json(&(parser){arena, site, policy}, text_without_bom(source->json)), SB_POLICY,
                      "the policy %s", source->name);
}

sb_denial policy_limit_passed(sb_arena *arena, const char *outcome, const char *key, uint64_t limit)
{
    const char *line = arena_format(arena, "{\"limits\": {\"%s\": %" PRIu64 "}}", key, limit * 2);
    return (sb_denial){"limit",
                       arena_format(arena, "%s: it passed limits.%s, which is %" PRIu64, outcome, key, limit),
                       line, arena_format(arena, "To allow more, put %s in the policy.", line)};
}
