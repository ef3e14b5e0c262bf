#include "egress/hello.h"

#include <string.h>

enum { FIRST_RECORD_TYPE = 20, HANDSHAKE = 22, LAST_RECORD_TYPE = 26, CLIENT_HELLO = 1 };
enum { VERSION = 2, RANDOM = 32, SERVER_NAME = 0, HOST_NAME = 0 };

static bool take(sb_bytes *from, size_t size, sb_bytes *part)
{
    if (from->size < size)
        return false;
    *part = (sb_bytes){from->data, size};
    *from = (sb_bytes){from->data + size, from->size - size};
    return true;
}

static bool take_number(sb_bytes *from, size_t width, size_t *number)
{
    sb_bytes digits = {0};
    bool whole = take(from, width, &digits);
    *number = 0;
    for (size_t i = 0; i < digits.size; i++)
        *number = *number << 8 | digits.data[i];
    return whole;
}

// Bytes with their count in front.
static bool take_vector(sb_bytes *from, size_t width, sb_bytes *part)
{
    size_t size;
    return take_number(from, width, &size) && take(from, size, part);
}

// With two names, a server might heed the one that was not checked.
static bool read_name(sb_bytes extension, net_endpoint *named)
{
    sb_bytes list, name;
    size_t type;
    return !*named->name && take_vector(&extension, 2, &list) && !extension.size &&
           take_number(&list, 1, &type) && type == HOST_NAME && take_vector(&list, 2, &name) && !list.size &&
           !endpoint_parse(name, named) && !named->port;
}

static bool read_hello(sb_bytes hello, net_endpoint *named)
{
    sb_bytes skipped, extensions = {0}, extension;
    if (!take(&hello, VERSION + RANDOM, &skipped) || !take_vector(&hello, 1, &skipped) ||
        !take_vector(&hello, 2, &skipped) || !take_vector(&hello, 1, &skipped) ||
        (hello.size && !take_vector(&hello, 2, &extensions)) || hello.size)
        return false;
    for (size_t type; extensions.size;)
        if (!take_number(&extensions, 2, &type) || !take_vector(&extensions, 2, &extension) ||
            (type == SERVER_NAME && !read_name(extension, named)))
            return false;
    return true;
}

// Clients name no address, and some name no host that lacks a dot.
static bool agrees(const net_endpoint *target, const net_endpoint *named)
{
    return *named->name ? endpoint_same_host(target, named)
                        : target->is_address || !strchr(target->name, '.');
}

hello_verdict hello_judge(sb_bytes start, const net_endpoint *target, net_endpoint *named)
{
    SB_SCOPED_BUFFER joined = {0}; // a hello may be spread over any number of records
    sb_bytes rest = {start.data, SB_MIN(start.size, HELLO_MAX)}, skipped, fragment, hello;
    *named = (net_endpoint){0};
    if (start.size && (*start.data < FIRST_RECORD_TYPE || *start.data > LAST_RECORD_TYPE))
        return HELLO_AGREES;
    for (size_t type; take_number(&rest, 1, &type);) {
        if (type != HANDSHAKE)
            return HELLO_MALFORMED;
        if (!take(&rest, VERSION, &skipped) || !take_vector(&rest, 2, &fragment))
            break;
        buffer_add(&joined, fragment.data, fragment.size);
        sb_bytes message = buffer_bytes(&joined);
        if (!fragment.size || !take_number(&message, 1, &type) || type != CLIENT_HELLO)
            return HELLO_MALFORMED;
        if (take_vector(&message, 3, &hello))
            return !read_hello(hello, named) ? HELLO_MALFORMED
                   : agrees(target, named)   ? HELLO_AGREES
                                             : HELLO_DIFFERS;
    }
    return start.size < HELLO_MAX ? HELLO_INCOMPLETE : HELLO_MALFORMED;
}
