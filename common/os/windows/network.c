#include "common/os/network.h"

// In ntdll, so that no role has to load Winsock for it.
long __stdcall RtlIpv6StringToAddressA(const char *text, const char **end, void *address);

bool os_lends_network(void)
{
    return false;
}

sb_error os_socket_pair(os_handle *one, os_handle *other)
{
    *one = *other = OS_NONE;
    return SB_OK;
}

bool os_parse_ipv6(const char *text, uint8_t bytes[16])
{
    const char *end;
    return RtlIpv6StringToAddressA(text, &end, bytes) == 0 && !*end;
}
