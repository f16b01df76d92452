// Finds out what this user can record on this machine, by trying it.
#pragma once

#include "base/array.h"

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

typedef ARRAY(struct capability) capability_array;

__attribute__((format(printf, 4, 5))) struct capability
capability_found(const char *name, enum capability_state state, const char *remedy,
                 const char *format, ...);

// The caller frees the items.
capability_array capabilities_probe(void);
