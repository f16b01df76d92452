#include "agent/patch_copies.h"

#include "agent/patch_memory.h"
#include "wire/system.h"

enum {
    MAX_MODULES = 1024
};

// The bounds spare an unwinder a look at a list that another thread may be unmapping.
static struct counted_module {
    struct placed_copies placed;
    uint64_t code_size, lowest, highest;
    _Atomic bool is_used;
} modules[MAX_MODULES];
static _Atomic size_t module_count;

const struct placed_copies *patch_copies_add(struct wire_copies *list, uint64_t bias) {
    size_t index = 0;
    while (index < MAX_MODULES && modules[index].is_used)
        index++;
    uint64_t lowest = bias + list->lowest, highest = bias + list->highest;
    uint64_t code = index < MAX_MODULES ? patch_memory_map(lowest, highest, list->code_size) : 0;
    if (!code)
        return NULL;
    if (SYSTEM_CALL(SYS_mprotect, code, list->code_size, PROT_READ | PROT_WRITE | PROT_EXEC) < 0) {
        SYSTEM_CALL(SYS_munmap, code, list->code_size);
        return NULL;
    }
    struct counted_module *module = &modules[index];
    module->placed = (struct placed_copies){list, code, bias};
    module->code_size = list->code_size;
    module->lowest = lowest;
    module->highest = highest;
    module->is_used = true;
    if (index == module_count)
        module_count++;
    return &module->placed;
}

static bool is_unchanged(const struct placed_copies *placed, const struct wire_copy *copy) {
    const struct wire_copy_part *part =
        WIRE_ITEMS(const struct wire_copy_part, placed->list, copy->parts);
    for (size_t left = copy->parts.count; left; left--, part++)
        if (__builtin_memcmp((const void *)(placed->bias + part->address),
                             WIRE_ITEMS(const uint8_t, placed->list, part->bytes),
                             part->bytes.count) != 0)
            return false;
    return true;
}

// All or none: a function with only some of its jumps would run into the middle of one.
static bool write_jumps(const struct copy_patch *patches, size_t count,
                        const struct copy_place *place) {
    struct patch_window *windows = system_allocate(count * sizeof *windows);
    if (!windows)
        return false;
    size_t open = 0;
    while (open < count && patch_window_open(&windows[open], place->bias + patches[open].address,
                                             patches[open].size))
        open++;
    for (const struct copy_patch *patch = patches; open == count && patch < patches + count;
         patch++) {
        uint64_t jump = copy_patch_bytes(patch, place);
        for (size_t byte = 0; byte < patch->size; byte++)
            ((volatile uint8_t *)(place->bias + patch->address))[byte] =
                (uint8_t)(jump >> 8 * byte);
    }
    for (size_t index = 0; index < open; index++)
        patch_window_close(&windows[index]);
    SYSTEM_CALL(SYS_munmap, windows, count * sizeof *windows);
    return open == count;
}

const char *patch_copies_install(const struct placed_copies *placed, struct wire_copy *copy,
                                 struct copy_place place) {
    const struct wire_copies *list = placed->list;
    if (!is_unchanged(placed, copy))
        return "its code is already patched, by a probe, a debugger or another of wick's sources "
               "(try --only instructions)";
    place.address = placed->code + copy->offset;
    place.bias = placed->bias;
    __builtin_memcpy((void *)place.address, WIRE_ITEMS(const uint8_t, list, copy->bytes),
                     copy->bytes.count);
    for (size_t index = 0; index < copy->fixups.count; index++)
        copy_apply_fixup((uint8_t *)place.address,
                         WIRE_ITEMS(const struct copy_fixup, list, copy->fixups)[index], &place);
    copy->is_installed = write_jumps(WIRE_ITEMS(const struct copy_patch, list, copy->patches),
                                     copy->patches.count, &place);
    return copy->is_installed ? NULL : "its code cannot be made writable";
}

void patch_copies_seal(const struct placed_copies *placed) {
    SYSTEM_CALL(SYS_mprotect, placed->code, placed->list->code_size, PROT_READ | PROT_EXEC);
}

void patch_copies_remove(const struct placed_copies *placed) {
    struct counted_module *module = (struct counted_module *)placed;
    module->is_used = false;
    SYSTEM_CALL(SYS_munmap, placed->code, module->code_size);
}

static const struct placed_copies *find_module(uint64_t address) {
    for (const struct counted_module *module = modules, *end = modules + module_count; module < end;
         module++)
        if (module->is_used && (address - module->placed.code < module->code_size ||
                                (address >= module->lowest && address <= module->highest)))
            return &module->placed;
    return NULL;
}

static bool holds(const struct wire_copies *list, const struct wire_copy *copy, uint64_t address) {
    const struct wire_copy_part *part = WIRE_ITEMS(const struct wire_copy_part, list, copy->parts);
    for (size_t left = copy->parts.count; left; left--, part++)
        if (address - part->address < part->bytes.count)
            return true;
    return false;
}

struct copy_patch patch_copies_entry(uint64_t address) {
    const struct placed_copies *placed = find_module(address);
    for (size_t index = 0; placed && index < placed->list->copies.count; index++) {
        const struct wire_copies *list = placed->list;
        const struct wire_copy *copy = WIRE_ITEMS(struct wire_copy, list, list->copies) + index;
        if (!copy->is_installed || !holds(list, copy, address - placed->bias))
            continue;
        struct copy_patch entry =
            WIRE_ITEMS(const struct copy_patch, list, copy->patches)[copy->patches.count - 1];
        entry.address += placed->bias;
        return entry;
    }
    return (struct copy_patch){0};
}

bool patch_copies_leave(bool was_interrupted, uint64_t *instruction, uint64_t *stack_pointer) {
    const struct placed_copies *placed = find_module(*instruction);
    return placed && wire_copies_leave(placed, was_interrupted, instruction, stack_pointer);
}

const struct copy_alias *patch_copies_alias(uint64_t address) {
    const struct placed_copies *placed = find_module(address);
    return placed && address - placed->code < placed->list->code_size
               ? wire_copies_alias(placed->list, address - placed->code)
               : NULL;
}

uint64_t patch_copies_enter(uint64_t address) {
    const struct placed_copies *placed = find_module(address);
    for (size_t index = 0; placed && index < placed->list->aliases.count; index++) {
        const struct copy_alias *alias =
            WIRE_ITEMS(const struct copy_alias, placed->list, placed->list->aliases) + index;
        if (placed->bias + alias->original == address && alias->stop_counter && !alias->depth)
            return placed->code + alias->offset;
    }
    return address;
}
