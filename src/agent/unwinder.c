#include "agent/unwinder.h"

#include "agent/code_objects.h"
#include "agent/function_stubs.h"
#include "agent/jit_tables.h"
#include "agent/patch_copies.h"
#include "unwind/trampoline.h"
#include "wire/records.h"
#include "wire/system.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

_Atomic uint32_t unwinder_generation = 1;

_Atomic bool unwinder_expects_trampolines, unwinder_expects_go;

// A trampoline may cross the edge of a page, or lie at the edge of its mapping.
static bool find_trampoline_row(uint64_t address, struct cfi_row *row) {
    uint64_t low = address - TRAMPOLINE_MAX_SIZE, high = address + TRAMPOLINE_MAX_SIZE;
    uint64_t page = address & -(uint64_t)SYSTEM_PAGE_SIZE;
    if (!stack_page_is_readable(page))
        return false;
    if (low < page && !stack_page_is_readable(low))
        low = page;
    if (high > page + SYSTEM_PAGE_SIZE && !stack_page_is_readable(high - 1))
        high = page + SYSTEM_PAGE_SIZE;
    return trampoline_row_by_code((const uint8_t *)address, (const uint8_t *)low,
                                  (const uint8_t *)high, row);
}

static enum row_search find_generated_row(uint64_t address, struct cfi_row *row) {
    struct cfi_table table;
    if (unwinder_expects_trampolines && find_trampoline_row(address, row))
        return ROW_FOUND;
    if (!code_object_find_table(address, &table))
        return jit_tables_find_row(address, row) ? ROW_FOR_NOW : ROW_OUTSIDE_MODULES;
    return cfi_find_row(&table, address, row) ? ROW_FOUND : ROW_MISSING;
}

static bool find_initialiser_row(const struct link_map *module, uint64_t address,
                                 struct cfi_row *row) {
    const Elf64_Dyn *entry = module->l_ld;
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != DT_INIT)
        entry++;
    uint64_t start = entry && entry->d_tag ? module->l_addr + entry->d_un.d_ptr : 0;
    return cfi_is_in_entry(address, start) &&
           cfi_initialiser_row((const uint8_t *)start, address - start, row);
}

static bool is_in_entry(const struct dl_find_object *object, uint64_t address) {
    const struct link_map *module = object->dlfo_link_map;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object->dlfo_map_start;
    bool is_loader = _r_debug.r_ldbase && module->l_addr == _r_debug.r_ldbase;
    if ((!is_loader && *module->l_name) || !stack_page_is_readable((uint64_t)header) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    return is_loader ? cfi_is_in_loader_entry(address - module->l_addr, header->e_entry)
                     : cfi_is_in_entry(address - module->l_addr, header->e_entry);
}

enum row_search unwinder_find_row(uint64_t address, struct cfi_row *row) {
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) != 0)
        return find_generated_row(address, row);
    // The loader reports only the segment with the address where an executable's segments have
    // gaps, so the tables of loaded code are trusted, as the C++ runtime trusts them, 1 GB either
    // way.
    uint64_t header = (uint64_t)object.dlfo_eh_frame;
    uint64_t start =
        header > INT32_MAX / 2 + SYSTEM_PAGE_SIZE ? header - INT32_MAX / 2 : SYSTEM_PAGE_SIZE;
    struct cfi_table table = {.data = (const uint8_t *)start, .size = INT32_MAX, .address = start};
    if (header && cfi_use_header(&table, object.dlfo_eh_frame, INT32_MAX, header) &&
        cfi_find_row(&table, address, row))
        return ROW_FOUND;
    if (find_initialiser_row(object.dlfo_link_map, address, row))
        return ROW_FOUND;
    if (!is_in_entry(&object, address))
        return ROW_MISSING;
    *row = cfi_root_row();
    return ROW_FOUND;
}

static const struct cfi_row *find_row(struct unwind_access *access, uint64_t address) {
    struct unwinder *unwinder = (struct unwinder *)access;
    struct cached_row *cached = &unwinder->rows[(address ^ address >> 10) % UNWINDER_CACHED_ROWS];
    uint32_t generation = unwinder_generation;
    if (cached->address == address && cached->generation == generation)
        return &cached->row;
    enum row_search search = unwinder_find_row(address, &cached->row);
    cached->address = address;
    cached->generation = search == ROW_FOUND ? generation : 0;
    return search == ROW_FOUND || search == ROW_FOR_NOW ? &cached->row : NULL;
}

static bool read_word(struct unwind_access *access, uint64_t address, uint64_t *value) {
    struct unwinder *unwinder = (struct unwinder *)access;
    uint64_t page = address & -(uint64_t)SYSTEM_PAGE_SIZE;
    if (address % sizeof *value || !page)
        return false;
    if ((address < unwinder->low || address >= unwinder->high) && page != unwinder->probed_page) {
        if (!stack_page_is_readable(page))
            return false;
        unwinder->probed_page = page;
    }
    *value = *(const uint64_t *)address;
    return true;
}

static uint64_t find_original(struct unwind_access *access, uint64_t address) {
    (void)access;
    return function_stubs_original(address);
}

static bool leave_copy(struct unwind_access *access, bool was_interrupted,
                       struct unwind_registers *registers) {
    (void)access;
    return patch_copies_leave(was_interrupted, &registers->values[CFI_RIP],
                              &registers->values[CFI_RSP]);
}

size_t unwinder_run(struct unwinder *unwinder, struct stack_bounds *bounds,
                    const struct unwind_registers *registers) {
    unwinder->access =
        (struct unwind_access){read_word, find_row, find_original, leave_copy, unwinder_expects_go};
    unwinder->probed_page = 0;
    uint64_t top = stack_bounds_around(bounds, registers->values[CFI_RSP]).high;
    // A signal handler on a stack of its own mostly leads back to the thread's.
    unwinder->low = top && top != bounds->high ? registers->values[CFI_RSP] : bounds->low;
    unwinder->high = top ? top : bounds->high;
    struct unwind_result result =
        unwind_walk(&unwinder->access, *registers, unwinder->frames, WIRE_MAX_FRAMES - 1);
    if (!result.is_whole)
        unwinder->frames[result.count++] = WIRE_FRAME_TRUNCATED;
    return result.count;
}
