// Decides who may ask. Any page in the user's browser, and any user of the machine, can reach a
// port on loopback. The token keeps out both; Host and Origin stop a page that has learnt it.
#pragma once

#include "base/error.h"

enum {
    TOKEN_LENGTH = 32
};

struct token {
    char text[TOKEN_LENGTH + 1];
};

bool token_make(struct token *token, struct error *error);

// What follows "/TOKEN" in a path, or NULL. The time taken does not depend on where they differ.
const char *token_skip(const struct token *token, const char *path);

// Each takes headers, which are NULL if absent. Any port passes, so that one can be forwarded.
bool guard_allows_host(const char *host);
bool guard_allows_origin(const char *origin, const char *host);

// Whether the other end of a connection on loopback belongs to the user that runs wick.
bool guard_is_own_user(int socket);
