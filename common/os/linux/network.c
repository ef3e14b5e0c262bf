#include "common/os/linux/network.h"

#include "common/os/linux/native.h"
#include "common/wire/frame.h"

#include <arpa/inet.h>
#include <string.h>

enum { PARCEL_MAX = 1024 };

typedef union {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
} enclosure;

bool os_lends_network(void)
{
    return true;
}

sb_error os_socket_pair(os_handle *one, os_handle *other)
{
    int ends[2];
    LINUX_TRY(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "create", "a socket pair");
    *one = ends[0];
    *other = ends[1];
    return SB_OK;
}

bool os_parse_ipv6(const char *text, uint8_t bytes[16])
{
    return inet_pton(AF_INET6, text, bytes) == 1;
}

socklen_t socket_address(net_address address, uint16_t port, struct sockaddr_storage *into)
{
    struct sockaddr_in four = {AF_INET, htons(port)};
    struct sockaddr_in6 six = {AF_INET6, htons(port)};
    memcpy(&four.sin_addr, address.bytes + ADDRESS_IPV4_AT, sizeof four.sin_addr);
    memcpy(&six.sin6_addr, address.bytes, sizeof six.sin6_addr);
    socklen_t size = address_is_ipv4(address) ? sizeof four : sizeof six;
    *into = (struct sockaddr_storage){0};
    memcpy(into, address_is_ipv4(address) ? (void *)&four : (void *)&six, size);
    return size;
}

bool parcel_send(os_handle stream, sb_message message, os_handle enclosed)
{
    SB_SCOPED_BUFFER frame = {0};
    enclosure control = {{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &(int){(int)enclosed}, sizeof(int));
    frame_add(&frame, message);
    struct msghdr parcel = {.msg_iov = &(struct iovec){frame.data, frame.size},
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = enclosed == OS_NONE ? 0 : sizeof control};
    return TEMP_FAILURE_RETRY(sendmsg(stream, &parcel, MSG_NOSIGNAL)) == (ssize_t)frame.size;
}

// A read ends with the bytes that came with a socket, so it never takes in the next parcel.
bool parcel_receive(os_handle stream, sb_arena *arena, sb_schema_getter schema, void *body,
                    os_handle *enclosed)
{
    uint8_t bytes[PARCEL_MAX];
    enclosure control = {0};
    struct msghdr parcel = {.msg_iov = &(struct iovec){bytes, sizeof bytes},
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = CMSG_LEN(sizeof(int))};
    ssize_t got = TEMP_FAILURE_RETRY(recvmsg(stream, &parcel, MSG_CMSG_CLOEXEC));
    int descriptor = -1;
    if (got > 0 && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(&descriptor, CMSG_DATA(&control.header), sizeof descriptor);
    *enclosed = descriptor;
    sb_bytes rest = {bytes, (size_t)SB_MAX(got, 0)}, encoded;
    return frame_take(&rest, &encoded) && !message_decode_into(arena, encoded, schema, body);
}
