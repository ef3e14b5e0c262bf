#include "common/net/endpoint.h"

#include "common/base/text.h"

#include <string.h>

#define DIGITS "0123456789"

enum { LABEL_MAX = 63, PORT_DIGITS_MAX = 5 };

static bool parse_port(const char *text, size_t size, uint16_t *port)
{
    unsigned value = 0;
    if (!size || size > PORT_DIGITS_MAX || strspn(text, DIGITS) != size || *text == '0')
        return false;
    for (size_t i = 0; i < size; i++)
        value = value * 10 + (unsigned)(text[i] - '0');
    *port = (uint16_t)value;
    return value <= UINT16_MAX;
}

// Resolvers take 127.1, 0x7f000001 and 2130706433 for addresses, each in its own way.
static bool is_number(const char *label)
{
    bool hex = text_starts_with(label, "0x");
    return !label[hex ? 2 + strspn(label + 2, DIGITS "abcdef") : strspn(label, DIGITS)];
}

static const char *check_name(const char *name)
{
    for (;;) {
        size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz" DIGITS "-_");
        if (name[size] && name[size] != '.')
            return "a name has only letters, digits, - and _; write one in another script as xn--";
        if (!size || size > LABEL_MAX)
            return "each part of a name has 1 to 63 characters";
        if (!name[size])
            return is_number(name) ? "an IPv4 address is four decimal numbers without leading zeros" : NULL;
        name += size + 1;
    }
}

// Cuts the host out of the text, and gives what follows it.
static const char *split(char *text, char **host, size_t *size)
{
    bool bracketed = *text == '[';
    *host = text + bracketed;
    *size = strcspn(*host, bracketed ? "]" : ":");
    return bracketed && !(*host)[*size] ? NULL : *host + *size + bracketed;
}

static const char *read_host(const char *host, size_t size, bool bracketed, net_endpoint *endpoint)
{
    size -= !bracketed && size > 1 && host[size - 1] == '.';
    if (size > ENDPOINT_NAME_MAX)
        return "a name has at most 253 characters";
    memcpy(endpoint->name, host, size);
    endpoint->is_address = address_parse(endpoint->name, &endpoint->address);
    if (bracketed)
        return endpoint->is_address && strchr(endpoint->name, ':') ? NULL : "brackets hold an IPv6 address";
    return endpoint->is_address ? NULL : check_name(endpoint->name);
}

static const char *parse(sb_bytes given, bool is_pattern, net_endpoint *endpoint)
{
    char text[ENDPOINT_NAME_MAX + sizeof "*..:65535"] = {0}, *host;
    size_t size;
    *endpoint = (net_endpoint){0};
    if (!given.size || given.size >= sizeof text || memchr(given.data, 0, given.size))
        return "a name has 1 to 253 characters";
    for (size_t i = 0; i < given.size; i++)
        text[i] = (char)(given.data[i] >= 'A' && given.data[i] <= 'Z' ? given.data[i] | ' ' : given.data[i]);
    if (strpbrk(text, "/@"))
        return "it is HOST or HOST:PORT, with no scheme, user or path";
    const char *rest = split(text, &host, &size);
    if (!rest || (*rest && (*rest != ':' || strchr(rest + 1, ':'))))
        return "an IPv6 address stands in brackets, as in [::1]:8080";
    if (*rest && !parse_port(rest + 1, strlen(rest + 1), &endpoint->port))
        return "a port is a number from 1 to 65535";
    if (!is_pattern || !strchr(text, '*'))
        return read_host(host, size, *text == '[', endpoint);
    endpoint->wildcard = true;
    if (*text == '*' && size == 1)
        return NULL;
    if (!text_starts_with(text, "*.") || strchr(text + 1, '*'))
        return "a wildcard is the whole first part of a name, as in *.example.org";
    const char *flaw = read_host(host + 2, size - 2, false, endpoint);
    return endpoint->is_address ? "an address has no wildcard" : flaw;
}

const char *endpoint_parse(sb_bytes text, net_endpoint *endpoint)
{
    return parse(text, false, endpoint);
}

const char *endpoint_parse_pattern(const char *text, net_endpoint *pattern)
{
    return parse(bytes_of(text), true, pattern);
}

const char *endpoint_text(sb_arena *arena, const char *name, uint64_t port)
{
    const char *host = strchr(name, ':') ? arena_format(arena, "[%s]", name) : arena_text(arena, name);
    return port ? arena_format(arena, "%s:%u", host, (unsigned)port) : host;
}

bool endpoint_same_host(const net_endpoint *a, const net_endpoint *b)
{
    return a->is_address && b->is_address ? address_equal(a->address, b->address)
                                          : text_equal(a->name, b->name);
}

bool endpoint_matches(const net_endpoint *pattern, const net_endpoint *target)
{
    if (pattern->port && pattern->port != target->port)
        return false;
    if (!pattern->wildcard)
        return endpoint_same_host(pattern, target);
    size_t size = strlen(pattern->name), whole = strlen(target->name);
    return !size || (!target->is_address && whole > size && target->name[whole - size - 1] == '.' &&
                     text_equal(target->name + whole - size, pattern->name));
}

bool endpoint_is_localhost(const net_endpoint *endpoint)
{
    return !endpoint->wildcard && text_equal(endpoint->name, "localhost");
}

bool endpoint_is_loopback(const net_endpoint *endpoint)
{
    return endpoint->is_address ? address_is_loopback(endpoint->address) : endpoint_is_localhost(endpoint);
}

bool publication_parse(const char *text, net_publication *ports)
{
    size_t size = strcspn(text, ":");
    const char *inside = text[size] ? text + size + 1 : text;
    return parse_port(text, size, &ports->outside) && parse_port(inside, strlen(inside), &ports->inside);
}
