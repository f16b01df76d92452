#include "record/perf/close_later.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// The descriptor is sent to a socket together with that socket itself. Once those are closed, only
// the kernel's collector of such cycles can reach it, and a worker of the kernel's does the
// waiting.
void close_later(int descriptor) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        close(descriptor);
        return;
    }
    int sent[] = {descriptor, sockets[1]};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof sent)] = {0};
    struct msghdr message = {.msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    *rights = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof sent), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), sent, sizeof sent);
    sendmsg(sockets[0], &message, MSG_DONTWAIT);
    close(descriptor);
    close(sockets[1]);
    close(sockets[0]);
}
