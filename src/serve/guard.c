#include "serve/guard.h"

#include "base/array.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/random.h>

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
        if (strncmp(host, names[row], strlen(names[row])) == 0)
            return is_port_or_nothing(host + strlen(names[row]));
    return false;
}

bool guard_allows_origin(const char *origin, const char *host) {
    return !origin || (strncmp(origin, SCHEME, strlen(SCHEME)) == 0 &&
                       strcmp(origin + strlen(SCHEME), host) == 0);
}
