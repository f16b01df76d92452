#include "serve/guard.h"

#include "base/array.h"
#include "base/text.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#define SCHEME "http://"

bool token_make(struct token *token, struct error *error) {
    uint8_t bytes[TOKEN_LENGTH / 2];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return error_set(error, "cannot get random bytes for a token: %m");
    for (size_t index = 0; index < sizeof bytes; index++)
        snprintf(token->text + 2 * index, 3, "%02x", bytes[index]);
    return true;
}

const char *token_skip(const struct token *token, const char *path) {
    if (*path != '/' || strcspn(path + 1, "/") != TOKEN_LENGTH)
        return NULL;
    volatile unsigned difference = 0;
    for (size_t index = 0; index < TOKEN_LENGTH; index++)
        difference |= (unsigned)(path[1 + index] ^ token->text[index]);
    return difference ? NULL : path + 1 + TOKEN_LENGTH;
}

static bool is_port_or_nothing(const char *text) {
    return !*text || (*text == ':' && !text[1 + strspn(text + 1, "0123456789")]);
}

bool guard_allows_host(const char *host) {
    static const char *const names[] = {"127.0.0.1", "localhost"};
    for (size_t row = 0; host && row < COUNT_OF(names); row++)
        if (text_starts_with(host, names[row]))
            return is_port_or_nothing(host + strlen(names[row]));
    return false;
}

bool guard_allows_origin(const char *origin, const char *host) {
    return !origin ||
           (text_starts_with(origin, SCHEME) && strcmp(origin + strlen(SCHEME), host) == 0);
}

// TCP has no SO_PEERCRED, but the kernel lists each socket with its two ends, its state and owner.
bool guard_is_own_user(int socket) {
    struct sockaddr_in own = {0}, peer = {0};
    if (getsockname(socket, (struct sockaddr *)&own, &(socklen_t){sizeof own}) != 0 ||
        getpeername(socket, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) != 0)
        return false;
    char wanted[64], line[256];
    snprintf(wanted, sizeof wanted, ": %08X:%04X %08X:%04X %02X ", peer.sin_addr.s_addr,
             ntohs(peer.sin_port), own.sin_addr.s_addr, ntohs(own.sin_port), TCP_ESTABLISHED);
    FILE *table = fopen("/proc/net/tcp", "re");
    if (!table)
        return false;
    bool is_own = false;
    while (!is_own && fgets(line, sizeof line, table)) {
        const char *found = strstr(line, wanted);
        unsigned user;
        is_own = found && sscanf(found + strlen(wanted), "%*s %*s %*s %u", &user) == 1 &&
                 user == geteuid();
    }
    fclose(table);
    return is_own;
}
