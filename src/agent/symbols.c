#include "agent/symbols.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    VERSION_HIDDEN = 0x8000
};

const struct r_debug *symbols_loader(void) {
    // A program that mentions _r_debug gets a stale copy of it, and DT_DEBUG has the real one.
    for (const Elf64_Dyn *entry = _r_debug.r_map->l_ld; entry->d_tag; entry++)
        if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr)
            return (const struct r_debug *)entry->d_un.d_ptr;
    return &_r_debug;
}

const struct link_map *symbols_agent_module(void) {
    const struct link_map *module = _r_debug.r_map;
    while (module->l_ld != _DYNAMIC)
        module = module->l_next;
    return module;
}

static const void *table_of(const struct link_map *module, Elf64_Sxword tag) {
    for (const Elf64_Dyn *entry = module->l_ld; entry && entry->d_tag; entry++) {
        // The loader adds the bias only where the section is writable, so not in the vDSO.
        if (entry->d_tag == tag)
            return (const void *)(entry->d_un.d_ptr +
                                  (entry->d_un.d_ptr < module->l_addr ? module->l_addr : 0));
    }
    return NULL;
}

struct search {
    const char *name, *names;
    const Elf64_Sym *symbols;
    const uint16_t *versions;
    unsigned type;
};

static bool matches(const struct search *search, uint32_t index) {
    const Elf64_Sym *symbol = &search->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == search->type &&
           !(search->versions && search->versions[index] & VERSION_HIDDEN) &&
           strcmp(search->names + symbol->st_name, search->name) == 0;
}

static uint32_t find_by_gnu_hash(const struct search *search, const uint32_t *table) {
    uint32_t hash = 5381;
    for (const char *letter = search->name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
    const uint32_t *buckets = table + 4 + 2 * filter_words;
    const uint32_t *chain = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t link = chain[index - first_hashed];
        if ((link | 1) == (hash | 1) && matches(search, index))
            return index;
        if (link & 1)
            break;
    }
    return 0;
}

// The older kind of table is rare, and serves only to count the symbols.
static uint32_t find_by_scan(const struct search *search, const uint32_t *table) {
    for (uint32_t index = 1; table && index < table[1]; index++)
        if (matches(search, index))
            return index;
    return 0;
}

static struct symbol find_typed(const struct link_map *module, const char *name, unsigned type) {
    struct search search = {name, table_of(module, DT_STRTAB), table_of(module, DT_SYMTAB),
                            table_of(module, DT_VERSYM), type};
    if (!search.names || !search.symbols)
        return (struct symbol){0};
    const uint32_t *table = table_of(module, DT_GNU_HASH);
    uint32_t index =
        table ? find_by_gnu_hash(&search, table) : find_by_scan(&search, table_of(module, DT_HASH));
    // Where there is no default version an old one will do: libc_malloc_debug has no others.
    search.versions = NULL;
    if (!index && table)
        index = find_by_gnu_hash(&search, table);
    if (!index)
        return (struct symbol){0};
    const Elf64_Sym *symbol = &search.symbols[index];
    return (struct symbol){(void *)(module->l_addr + symbol->st_value), symbol->st_size, module};
}

struct symbol symbols_find_in(const struct link_map *module, const char *name) {
    return find_typed(module, name, STT_FUNC);
}

void *symbols_find_variable(const struct link_map *module, const char *name) {
    return find_typed(module, name, STT_OBJECT).address;
}

static struct symbol find_from(const struct link_map *module, const char *name) {
    struct symbol symbol = {0};
    for (; module && !symbol.address; module = module->l_next)
        if (module->l_ld != _DYNAMIC)
            symbol = symbols_find_in(module, name);
    return symbol;
}

struct symbol symbols_find(const char *name) {
    return find_from(_r_debug.r_map, name);
}

struct symbol symbols_find_next(const char *name) {
    return find_from(symbols_agent_module(), name);
}
