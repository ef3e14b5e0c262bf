#include "egress/chain.h"

#include "common/base/text.h"

#include <mbedtls/base64.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { IPV4_BITS = 32, IPV6_BITS = 128 };

// Sets `name` to the first of the names that has a value.
static const char *first_of(sb_texts variables, const char *const *names, const char **name)
{
    for (; *names; names++) {
        size_t size = strlen(*name = *names);
        SB_EACH(each, variables)
            if (text_starts_with(*each, *name) && (*each)[size] == '=' && (*each)[size + 1])
                return *each + size + 1;
    }
    *name = NULL;
    return "";
}

static const char *authorization(sb_arena *arena, const char *user, size_t size)
{
    SB_SCOPED_BUFFER plain = {0};
    for (size_t i = 0; i < size; i++) {
        bool escaped = user[i] == '%' && strspn(user + i + 1, "0123456789abcdefABCDEF") >= 2;
        uint8_t byte =
            escaped ? (uint8_t)strtoul(arena_copy(arena, user + i + 1, 2), NULL, 16) : (uint8_t)user[i];
        buffer_add(&plain, &byte, 1);
        i += escaped ? 2 : 0;
    }
    buffer_add_text(&plain, memchr(user, ':', size) ? "" : ":");
    size_t room = plain.size * 2 + 8;
    uint8_t *encoded = arena_alloc(arena, room);
    mbedtls_base64_encode(encoded, room, &size, plain.data, plain.size);
    return arena_format(arena, "Proxy-Authorization: Basic %s\r\n", (const char *)encoded);
}

static chain_proxy read_proxy(sb_arena *arena, sb_texts variables, const char *lower, const char *upper)
{
    chain_proxy proxy = {.lines = ""};
    const char *url =
        first_of(variables, (const char *[]){lower, upper, "all_proxy", "ALL_PROXY", NULL}, &proxy.variable);
    url += strncasecmp(url, "http://", strlen("http://")) == 0 ? strlen("http://") : 0;
    const char *at = strrchr(url, '@'), *host = at ? at + 1 : url;
    if (at)
        proxy.lines = authorization(arena, url, (size_t)(at - url));
    proxy.flaw = strstr(url, "://")
                     ? "only an http:// proxy can be used"
                     : endpoint_parse((sb_bytes){(const uint8_t *)host, strcspn(host, "/")}, &proxy.endpoint);
    proxy.endpoint.port = proxy.endpoint.port ? proxy.endpoint.port : HTTP_PORT;
    return proxy;
}

chain_settings chain_read(sb_arena *arena, sb_texts variables)
{
    const char *unused;
    return (chain_settings){read_proxy(arena, variables, "http_proxy", "HTTP_PROXY"),
                            read_proxy(arena, variables, "https_proxy", "HTTPS_PROXY"),
                            first_of(variables, (const char *[]){"no_proxy", "NO_PROXY", NULL}, &unused)};
}

// ADDRESS, or ADDRESS/BITS.
static bool in_range(char *entry, net_address address)
{
    char *slash = strchr(entry, '/');
    net_address start;
    if (slash)
        *slash = 0;
    if (!address_parse(entry, &start))
        return false;
    size_t bits =
        slash ? strtoul(slash + 1, NULL, 10) + (strchr(entry, ':') ? 0 : IPV6_BITS - IPV4_BITS) : IPV6_BITS;
    for (size_t i = 0; i < SB_MIN(bits, IPV6_BITS); i++)
        if ((start.bytes[i / 8] ^ address.bytes[i / 8]) & 0x80 >> i % 8)
            return false;
    return true;
}

// As curl has it, a name covers those below it too.
static bool covers(char *entry, const net_endpoint *target)
{
    net_endpoint pattern;
    if (endpoint_parse_pattern(entry + (*entry == '.'), &pattern))
        return target->is_address && in_range(entry, target->address);
    pattern.wildcard = !*pattern.name;
    bool itself = endpoint_matches(&pattern, target);
    pattern.wildcard = !pattern.is_address;
    return itself || endpoint_matches(&pattern, target);
}

const chain_proxy *chain_choose(const chain_settings *settings, const net_endpoint *target, bool tunnel)
{
    SB_SCOPED_ARENA arena = {0};
    // Node's fetch tunnels plain HTTP too.
    const chain_proxy *proxy = tunnel && target->port != HTTP_PORT ? &settings->secure : &settings->plain;
    if (!proxy->variable || endpoint_is_loopback(target))
        return NULL;
    for (const char *rest = settings->exempt; *(rest += strspn(rest, ", "));) {
        size_t size = strcspn(rest, ", ");
        if (covers(arena_copy(&arena, rest, size), target))
            return NULL;
        rest += size;
    }
    return proxy;
}
