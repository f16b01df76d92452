#include "wire/copies.h"

const struct copy_alias *wire_copies_alias(const struct wire_copies *list, uint64_t offset) {
    const struct copy_alias *first = WIRE_ITEMS(const struct copy_alias, list, list->aliases);
    for (size_t count = list->aliases.count; count > 1; count -= count / 2)
        if (first[count / 2].offset <= offset)
            first += count / 2;
    return first;
}

static const struct copy_patch *find_detour(const struct wire_copies *list, uint64_t address) {
    const struct copy_patch *first = WIRE_ITEMS(const struct copy_patch, list, list->detours);
    for (size_t count = list->detours.count; count > 1; count -= count / 2)
        if (first[count / 2].address <= address)
            first += count / 2;
    return list->detours.count && first->address == address ? first : NULL;
}

bool wire_copies_leave(const struct placed_copies *placed, bool was_interrupted,
                       uint64_t *instruction, uint64_t *stack_pointer) {
    const struct wire_copies *list = placed->list;
    if (*instruction - placed->code < list->code_size) {
        const struct copy_alias *alias = wire_copies_alias(list, *instruction - placed->code);
        *instruction = placed->bias + alias->original;
        *stack_pointer += alias->depth;
        return true;
    }
    const struct copy_patch *detour =
        was_interrupted ? find_detour(list, *instruction - placed->bias) : NULL;
    if (detour)
        *instruction = placed->bias + detour->original;
    return detour;
}
