#include "agent/counted_functions.h"

#include "agent/channel.h"
#include "agent/copy_counters.h"
#include "agent/patch_copies.h"
#include "wire/system.h"

#include <string.h>

void counted_functions_announce(struct counted_functions functions, uint64_t key,
                                struct ring *ring) {
    if (functions.placed)
        RING_WRITE(ring, RECORD_COPIES, 0, key, functions.placed->bias, functions.placed->code);
}

static const char *place_copies(struct counted_functions *functions, const struct link_map *module,
                                struct copy_place *place) {
    struct wire_copies *list = (struct wire_copies *)functions->answer.functions;
    const char *refusal = function_patches_obstacle(module);
    if (refusal || (refusal = copy_counters_prepare(place)))
        return refusal;
    if (SYSTEM_CALL(SYS_mprotect, list, functions->answer.size, PROT_READ | PROT_WRITE) == 0)
        functions->placed = patch_copies_add(list, module->l_addr);
    return functions->placed ? NULL : "no executable memory is to be had within 2 GB of it";
}

struct counted_functions counted_functions_apply(const struct link_map *module, uint64_t key,
                                                 struct ring *ring) {
    struct counted_functions functions = {0};
    if (!ring || !function_patches_ask(MESSAGE_COPIES, key, &functions.answer))
        CHANNEL_NOTE(WIRE_INSTRUCTIONS, "no function of ",
                     *module->l_name ? module->l_name : "a program",
                     " is counted in one process, which could not get their copies from wick");
    if (!functions.answer.count)
        return functions;
    struct copy_place place = {0};
    const char *obstacle = place_copies(&functions, module, &place);
    counted_functions_announce(functions, key, ring);
    const struct wire_copies *list = (const struct wire_copies *)functions.answer.functions;
    struct wire_copy *copy = WIRE_ITEMS(struct wire_copy, list, list->copies);
    for (size_t left = list->copies.count; left; left--, copy++) {
        const char *refusal =
            obstacle ? obstacle : patch_copies_install(functions.placed, copy, place);
        ring_write(ring, RECORD_COPY, copy->number, NULL, 0, refusal,
                   refusal ? strlen(refusal) : 0);
    }
    if (functions.placed)
        patch_copies_seal(functions.placed);
    return functions;
}

void counted_functions_forget(struct counted_functions functions) {
    if (functions.placed)
        patch_copies_remove(functions.placed);
    if (functions.answer.count)
        SYSTEM_CALL(SYS_munmap, functions.answer.functions, functions.answer.size);
}
