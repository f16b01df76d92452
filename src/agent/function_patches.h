// Asks the recorder which functions of a module the user chose, and patches them.
#pragma once

#include "wire/functions.h"
#include "wire/wire.h"

#include <link.h>

struct patched_function {
    const struct wire_function *listed; // NULL where the entry is free
    const char *name;
    void *original;
};

// Indexed by the tag of the patch.
extern struct patched_function function_patches[];

// The recorder's answer for one module. A zeroed one is empty.
struct function_list {
    const struct wire_function *functions;
    size_t count, size;
};

// Why none of the module's code can be patched, or NULL.
const char *function_patches_obstacle(const struct link_map *module);

// The question is MESSAGE_FUNCTIONS, MESSAGE_PROBES or MESSAGE_COPIES. The caller unmaps the list.
bool function_patches_ask(enum wire_message_type question, uint64_t key,
                          struct function_list *list);

// For a module none of whose code has run. The caller serialises these calls, and announces the new
// aliases.
struct function_list function_patches_apply(const struct link_map *module, uint64_t key);

// The module has been unloaded.
void function_patches_forget(struct function_list list);
