#include "agent/rules.h"

#include "agent/function_stubs.h"
#include "agent/named_frames.h"
#include "agent/unwinder.h"
#include "wire/system.h"

enum {
    SET_COUNT = 1 << 15
};

// Entries are single words, so threads share them without a lock.
static _Alignas(SYSTEM_PAGE_SIZE) _Atomic uint64_t rule_cache[SET_COUNT][2];

static packed_rule pack(enum rule_kind kind, uint32_t cfa_offset, uint32_t rbp_offset) {
    if (!cfa_offset || rbp_offset > cfa_offset || cfa_offset % 8 || cfa_offset / 8 >= 1 << 16 ||
        rbp_offset % 8 || rbp_offset / 8 >= 1 << 9)
        return RULE_GENERAL;
    return kind | rbp_offset / 8 << 2 | cfa_offset / 8 << 11;
}

static packed_rule pack_row(const struct cfi_row *row) {
    if (row->places[CFI_RIP] == CFI_UNDEFINED)
        return RULE_ROOT;
    bool saves_rbp = row->places[CFI_RBP] == CFI_AT_OFFSET && row->values[CFI_RBP];
    if (row->is_signal_frame || row->cfa_is_expression || row->places[CFI_RIP] != CFI_AT_OFFSET ||
        row->values[CFI_RIP] != -8 || row->places[CFI_RSP] != CFI_UNCHANGED ||
        (row->cfa_register != CFI_RSP && row->cfa_register != CFI_RBP) ||
        (!saves_rbp && row->places[CFI_RBP] != CFI_UNCHANGED))
        return RULE_GENERAL;
    return pack(row->cfa_register == CFI_RSP ? RULE_FROM_RSP : RULE_FROM_RBP,
                (uint32_t)row->cfa_offset, saves_rbp ? -(uint32_t)row->values[CFI_RBP] : 0);
}

// Julia links its packages without the header by which the loader finds a table, so whole stacks
// can be such code. The general unwinder would follow the frame pointer too, unless the address is
// a function's first byte, planted as the end of a stack.
static packed_rule rule_without_table(uint64_t return_address) {
    struct cfi_row row;
    bool is_planted = unwinder_find_row(function_stubs_original(return_address), &row) == ROW_FOUND;
    return is_planted ? RULE_GENERAL : RULE_FRAME_POINTER;
}

uint64_t rules_find_shared(uint64_t return_address) {
    uint64_t tag = return_address >> RULE_INDEX_BITS;
    _Atomic uint64_t *set = rule_cache[(return_address ^ tag) % SET_COUNT];
    for (int way = 0; way < 2; way++) {
        uint64_t entry = atomic_load_explicit(&set[way], memory_order_relaxed);
        if (rule_entry_is_for(entry, return_address))
            return entry;
    }
    struct cfi_row row;
    // A stub gets the rule of the address that it stands for, so a walk need not know of stubs.
    enum row_search search = unwinder_find_row(function_stubs_original(return_address) - 1, &row);
    // Not remembered: a library, or other generated code, may yet be loaded at this address.
    if (search == ROW_OUTSIDE_MODULES || search == ROW_FOR_NOW)
        return UINT64_MAX << RULE_BITS | RULE_MAY_CHANGE |
               (search == ROW_FOR_NOW ? pack_row(&row) : RULE_FRAME_POINTER);
    if (tag >> (64 - RULE_BITS))
        return RULE_GENERAL;
    uint64_t entry = tag << RULE_BITS | (named_frames_contain(return_address) ? RULE_IS_NAMED : 0) |
                     (search == ROW_FOUND ? pack_row(&row) : rule_without_table(return_address));
    uint64_t older = atomic_exchange_explicit(&set[0], entry, memory_order_relaxed);
    atomic_store_explicit(&set[1], older, memory_order_relaxed);
    return entry;
}

void rules_forget(void) {
    // The kernel refuses if the program has locked its memory.
    if (SYSTEM_CALL(SYS_madvise, rule_cache, sizeof rule_cache, MADV_DONTNEED) != 0)
        for (size_t set = 0; set < SET_COUNT; set++)
            rule_cache[set][0] = rule_cache[set][1] = 0;
    unwinder_generation++;
}
