// Finds exported functions of loaded modules. Unlike dlsym it never allocates, leaves dlerror
// alone, works before libc is initialised, and tells the function's size and module.
#pragma once

#include <link.h>
#include <stddef.h>

struct symbol {
    void *address; // NULL if not found
    size_t size;
    const struct link_map *module;
};

// The loader's list of modules, which starts with the executable.
const struct r_debug *symbols_loader(void);
const struct link_map *symbols_agent_module(void);

struct symbol symbols_find_in(const struct link_map *module, const char *name);
void *symbols_find_variable(const struct link_map *module, const char *name);

// The first definition in load order, other than the agent's own: what the program would call
// without wick.
struct symbol symbols_find(const char *name);

// The first definition after the agent's, to which an exported hook forwards.
struct symbol symbols_find_next(const char *name);
