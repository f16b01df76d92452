#include "agent/patch.h"

#include "agent/patch_copies.h"
#include "agent/patch_decode.h"
#include "agent/patch_memory.h"
#include "agent/patch_relocate.h"
#include "wire/system.h"

#include <stdatomic.h>

enum {
    ALIAS_CAPACITY = 256 * 1024
};

static struct patch_alias *_Atomic aliases;
static _Atomic size_t alias_count;

static bool is_patched(uint64_t site) {
    if (*(const uint8_t *)site != PATCH_JUMP_OPCODE)
        return false;
    int32_t displacement;
    __builtin_memcpy(&displacement, (const void *)(site + 1), sizeof displacement);
    return patch_memory_contains(site + PATCH_JUMP_SIZE + (uint64_t)(int64_t)displacement);
}

static bool reserve_aliases(void) {
    if (!aliases)
        aliases = system_allocate(ALIAS_CAPACITY * sizeof *aliases);
    return aliases && alias_count + PATCH_ALIAS_LIMIT <= ALIAS_CAPACITY;
}

static uint64_t find_room(const struct patch_plan *plan) {
    uint64_t lowest = plan->site, highest = plan->site;
    for (size_t index = 0; index < plan->count; index++) {
        uint64_t target = plan->displaced[index].target;
        if (target && target < lowest)
            lowest = target;
        if (target > highest)
            highest = target;
    }
    return patch_memory_find(lowest, highest, PATCH_CODE_LIMIT);
}

static bool install_code(const struct patch_code *code) {
    struct patch_window window;
    if (!patch_window_open(&window, code->address, code->size))
        return false;
    __builtin_memcpy((void *)code->address, code->bytes, code->size);
    patch_window_close(&window);
    return true;
}

static void publish_code(const struct patch_code *code) {
    patch_memory_commit(code->address, code->size);
    for (size_t index = 0; index < code->alias_count; index++)
        aliases[alias_count + index] = code->aliases[index];
    alias_count += code->alias_count;
}

// Calls nothing, since the half-written function might be memcpy.
static void write_jump(uint64_t site, uint64_t target) {
    uint64_t jump = (target - site - PATCH_JUMP_SIZE) << 8 | PATCH_JUMP_OPCODE;
    for (size_t index = 0; index < PATCH_JUMP_SIZE; index++)
        ((volatile uint8_t *)site)[index] = (uint8_t)(jump >> 8 * index);
}

static const char *install(const struct patch_plan *plan, void *hook, void **original) {
    if (!reserve_aliases())
        return "there is no room to keep track of another patch";
    uint64_t room = find_room(plan);
    if (!room)
        return "there is no free memory within 2 GB of it";

    struct patch_code code;
    patch_relocate(plan, (uint64_t)hook, room, &code);
    struct patch_window window;
    if (!install_code(&code) || !patch_window_open(&window, plan->site, PATCH_JUMP_SIZE))
        return "its code cannot be made writable";
    publish_code(&code);
    if (original)
        __atomic_store_n(original, (void *)code.trampoline, __ATOMIC_SEQ_CST);
    write_jump(plan->site, code.address);
    patch_window_close(&window);
    return NULL;
}

const char *patch_entry(void *function, size_t size, void *hook, void **original) {
    return patch_entry_tagged(function, size, hook, 0, original);
}

const char *patch_entry_tagged(void *function, size_t size, void *hook, uint32_t tag,
                               void **original) {
    if (!function || !size)
        return "its address or size is unknown";
    // All that is left of a counted function's entry is the jump to its copy.
    struct copy_patch entry = patch_copies_entry((uint64_t)function);
    if (entry.size) {
        if (entry.size != PATCH_JUMP_SIZE || entry.address - (uint64_t)function >= PATCH_JUMP_SIZE)
            return "--instructions has left no room at its entry";
        function = (void *)entry.address;
        size = entry.size;
    }
    if (is_patched(patch_site((uint64_t)function, size)))
        return "it is already patched";
    struct patch_plan plan;
    const char *refusal = patch_decode((uint64_t)function, size, &plan);
    if (refusal)
        return refusal;
    plan.tag = tag;
    return install(&plan, hook, original);
}

const char *patch_probe(void *function, size_t size, void *site, void *hook) {
    if (patch_copies_entry((uint64_t)site).size)
        return "its instructions are being counted";
    struct patch_plan plan;
    const char *refusal = patch_decode_probe((uint64_t)function, size, (uint64_t)site, &plan);
    return refusal ? refusal : install(&plan, hook, NULL);
}

const struct patch_alias *patch_aliases(size_t *count) {
    *count = alias_count;
    return aliases;
}

uint64_t patch_original_address(uint64_t address) {
    if (!patch_memory_contains(address))
        return address;
    size_t count;
    const struct patch_alias *all = patch_aliases(&count);
    for (size_t index = 0; index < count; index++)
        if (address - all[index].start < all[index].size)
            return all[index].original;
    return address;
}
