#include "common/net/address.h"

#include "common/os/network.h"

#include <string.h>

#define IPV4(a, b, c, d) ((uint32_t)(a) << 24 | (b) << 16 | (c) << 8 | (d))

const net_address address_loopbacks[] = {{{[10] = 0xff, 0xff, 127, 0, 0, 1}}, {{[15] = 1}}};

static const struct {
    uint32_t start;
    unsigned bits;
} local_ranges[] = {
    {IPV4(0, 0, 0, 0), 8},        // reaches this machine
    {IPV4(10, 0, 0, 0), 8},       //
    {IPV4(100, 64, 0, 0), 10},    // carriers and VPNs
    {IPV4(127, 0, 0, 0), 8},      //
    {IPV4(168, 63, 129, 16), 32}, // Azure's agent, which is on the machine's host
    {IPV4(169, 254, 0, 0), 16},   // link-local, with the clouds' metadata servers
    {IPV4(172, 16, 0, 0), 12},    //
    {IPV4(192, 0, 0, 0), 24},     // protocol assignments
    {IPV4(192, 168, 0, 0), 16},   //
    {IPV4(224, 0, 0, 0), 3},      // multicast, reserved and broadcast
};

net_address address_of_ipv4(const uint8_t bytes[4])
{
    net_address address = address_loopbacks[0];
    memcpy(address.bytes + ADDRESS_IPV4_AT, bytes, 4);
    return address;
}

static bool parse_ipv4(const char *text, net_address *address)
{
    uint8_t bytes[4];
    for (size_t i = 0; i < sizeof bytes; i++) {
        size_t digits = strspn(text, "0123456789");
        unsigned value = 0;
        if (!digits || digits > 3 || (digits > 1 && *text == '0') || text[digits] != (i < 3 ? '.' : 0))
            return false;
        while (digits--)
            value = value * 10 + (unsigned)(*text++ - '0');
        if (value > UINT8_MAX)
            return false;
        bytes[i] = (uint8_t)value;
        text++;
    }
    *address = address_of_ipv4(bytes);
    return true;
}

bool address_parse(const char *text, net_address *address)
{
    return strchr(text, ':') ? os_parse_ipv6(text, address->bytes) : parse_ipv4(text, address);
}

bool address_equal(net_address a, net_address b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

bool address_is_ipv4(net_address address)
{
    return memcmp(address.bytes, address_loopbacks[0].bytes, ADDRESS_IPV4_AT) == 0;
}

bool address_is_loopback(net_address address)
{
    return address_is_ipv4(address) ? address.bytes[ADDRESS_IPV4_AT] == 127
                                    : address_equal(address, address_loopbacks[1]);
}

static bool ipv4_is_public(const uint8_t *bytes)
{
    for (size_t i = 0; i < SB_COUNT(local_ranges); i++)
        if (((load_u32(bytes) ^ local_ranges[i].start) >> (32 - local_ranges[i].bits)) == 0)
            return false;
    return true;
}

bool address_is_public(net_address address)
{
    static const uint8_t nat64[ADDRESS_IPV4_AT] = {0, 0x64, 0xff, 0x9b};
    enum { SIX_TO_FOUR = 0x2002, TEREDO = 0x20010000, GLOBAL_UNICAST = 1 };
    uint32_t start = load_u32(address.bytes);
    if (address_is_ipv4(address) || memcmp(address.bytes, nat64, sizeof nat64) == 0)
        return ipv4_is_public(address.bytes + ADDRESS_IPV4_AT);
    if (start >> 16 == SIX_TO_FOUR)
        return ipv4_is_public(address.bytes + 2);
    return start >> 29 == GLOBAL_UNICAST && start != TEREDO;
}
