// IP addresses, and which of them lead to this machine or its own network.
#pragma once

#include "common/base/memory.h"

enum { ADDRESS_IPV4_AT = 12 };

// IPv4 is kept in its IPv6 form, ::ffff:a.b.c.d, so that each address has one spelling.
typedef struct {
    uint8_t bytes[16];
} net_address;

extern const net_address address_loopbacks[2]; // 127.0.0.1 and ::1

net_address address_of_ipv4(const uint8_t bytes[4]);
// Takes IPv6, and IPv4 only as four decimal numbers without leading zeros.
bool address_parse(const char *text, net_address *address);
bool address_equal(net_address a, net_address b);
bool address_is_ipv4(net_address address);
bool address_is_loopback(net_address address);
// Not loopback, private, link-local, multicast or reserved, nor a translated form of one that is.
bool address_is_public(net_address address);
