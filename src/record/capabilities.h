// Finds out what this user can record on this machine, by trying it.
#pragma once

#include <stddef.h>

enum capability_state {
    CAPABILITY_AVAILABLE,
    CAPABILITY_LIMITED,
    CAPABILITY_MISSING, // a default source does not work
};

struct capability {
    const char *name;
    enum capability_state state;
    char finding[1024];
    const char *remedy; // NULL if none is needed
};

enum {
    CAPABILITY_COUNT = 7
};

void capabilities_probe(struct capability capabilities[CAPABILITY_COUNT]);
