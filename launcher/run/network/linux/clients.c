#include "launcher/run/network/linux/clients.h"

#include "common/base/text.h"
#include "common/net/endpoint.h"
#include "common/os/file.h"
#include "common/os/linux/native.h"
#include "common/paths/path.h"

#include <fcntl.h>
#include <string.h>

extern const char node_preload[];
__asm__(".pushsection .rodata\n"
        "node_preload: .incbin \"launcher/run/network/preload.cjs\"\n"
        ".byte 0\n"
        ".popsection");

static const char *const proxy_variables[] = {"http_proxy",  "HTTP_PROXY",      "https_proxy",
                                              "HTTPS_PROXY", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"};

// Gives the value that it had, or "".
static const char *take(sb_texts *variables, const char *name)
{
    size_t size = strlen(name);
    SB_EACH(each, *variables) {
        if (strncmp(*each, name, size) != 0 || (*each)[size] != '=')
            continue;
        const char *value = *each + size + 1;
        *each = variables->items[--variables->count];
        return value;
    }
    return "";
}

static void set(sb_arena *arena, sb_texts *variables, const char *name, const char *value)
{
    take(variables, name);
    SB_PUSH(arena, variables, arena_format(arena, "%s=%s", name, value));
}

static void put_first(sb_arena *arena, sb_texts *variables, const char *name, const char *words)
{
    const char *before = take(variables, name);
    set(arena, variables, name, arena_format(arena, "%s%s%s", words, *before ? " " : "", before));
}

static bool lists_every_port(sb_texts hosts, const char *name)
{
    net_endpoint host;
    SB_EACH(entry, hosts)
        if (!endpoint_parse_pattern(*entry, &host) && !host.port && !host.wildcard &&
            text_equal(host.name, name))
            return true;
    return false;
}

// Loopback is the run's own, but for a name under which all the host's ports are allowed.
static const char *direct_hosts(sb_arena *arena, const sb_network_plan *plan, bool for_java)
{
    static const char *const names[] = {"localhost", "127.0.0.1", "0.0.0.0", "::1"};
    SB_SCOPED_BUFFER list = {0};
    for (size_t i = 0; i < SB_COUNT(names); i++) {
        if (lists_every_port(plan->rules.allowed, names[i]) || lists_every_port(plan->granted, names[i]))
            continue;
        buffer_add_text(&list, !list.size ? "" : for_java ? "|" : ",");
        buffer_add_text(&list, for_java ? endpoint_text(arena, names[i], 0) : names[i]);
    }
    return arena_text(arena, buffer_text(&list));
}

// Maven has heeded Java's proxy only on request since 3.9, and by another name since 4.
static const char *java_options(sb_arena *arena, const sb_network_plan *plan, uint16_t port)
{
    return arena_format(arena,
                        "-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%u -Dhttps.proxyHost=127.0.0.1 "
                        "-Dhttps.proxyPort=%u -Dhttp.nonProxyHosts=%s "
                        "-Daether.connector.http.useSystemProperties=true "
                        "-Daether.transport.apache.useSystemProperties=true",
                        port, port, direct_hosts(arena, plan, true));
}

static const char *node_options(sb_arena *arena, const char *preload)
{
    SB_SCOPED_BUFFER quoted = {0};
    for (const char *at = preload; *at; at++)
        buffer_format(&quoted, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
    const char *quote = strpbrk(preload, " \"\\") ? "\"" : "";
    return arena_format(arena, "--require=%s%s%s", quote, buffer_text(&quoted), quote);
}

sb_error clients_set_up(sb_arena *arena, const char *directory, uint16_t proxy_port, sb_view_plan *plan)
{
    OS_SCOPED os_file file = OS_NONE;
    const char *preload = path_join(arena, directory, ".ycode-sandbox-preload.cjs");
    SB_TRY(linux_opened(open(preload, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600), preload,
                        &file));
    SB_TRY(os_write_at(file, 0, bytes_of(node_preload)));

    sb_texts *variables = &plan->environment;
    for (size_t i = 0; i < SB_COUNT(proxy_variables); i++)
        set(arena, variables, proxy_variables[i], arena_format(arena, "http://127.0.0.1:%u", proxy_port));
    set(arena, variables, "no_proxy", direct_hosts(arena, &plan->network, false));
    set(arena, variables, "NO_PROXY", direct_hosts(arena, &plan->network, false));
    put_first(arena, variables, "JAVA_TOOL_OPTIONS", java_options(arena, &plan->network, proxy_port));
    put_first(arena, variables, "NODE_OPTIONS", node_options(arena, preload));
    SB_PUSH(arena, variables, NULL);
    variables->count--;
    return SB_OK;
}
