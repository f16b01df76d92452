#include "symbols/kernel_symbols.h"

#include "base/bytes.h"
#include "symbols/cache.h"
#include "symbols/demangle.h"
#include "symbols/ranges.h"

#include <pthread.h>
#include <stdio.h>
#include <xxhash.h>

enum {
    // The file gives no sizes. This keeps a module's last function from taking in whatever follows.
    FUNCTION_SIZE_LIMIT = 128 * 1024
};

struct kernel_symbol {
    uint64_t address;
    uint32_t name; // an offset among the texts; zero for what is not code
    uint32_t is_built_in;
};

struct block {
    uint64_t count;
    struct kernel_symbol items[]; // by address; the texts follow
};

struct listing {
    ARRAY(struct kernel_symbol) symbols;
    range_table order; // of positions among those
    byte_array texts;
    struct arena demangled;
};

// A line is "ADDRESS TYPE NAME", and for a module "\t[MODULE]" after that.
static void add_line(struct listing *listing, char *line) {
    char *rest;
    struct kernel_symbol symbol = {.address = strtoull(line, &rest, 16)};
    if (!symbol.address || strnlen(rest, 4) < 4)
        return;
    char *text = rest + 3, *end = text + strcspn(text, "\t\n");
    symbol.is_built_in = *end != '\t';
    *end = '\0';
    if (strchr("tTwW", rest[1]) && strcmp(text, "_etext") != 0 && strcmp(text, "_einittext") != 0) {
        const char *name = demangle(&listing->demangled, text);
        symbol.name = (uint32_t)listing->texts.count;
        bytes_append(&listing->texts, name, strlen(name) + 1);
    }
    ranges_add(&listing->order, symbol.address, symbol.address, listing->symbols.count);
    ARRAY_PUSH(listing->symbols, symbol);
}

static void point_into_block(struct kernel_symbols *symbols) {
    const struct block *block = (const struct block *)symbols->block.data;
    symbols->items = block->items;
    symbols->count = block->count;
}

static void make_block(struct kernel_symbols *symbols, struct listing *listing) {
    size_t count = listing->symbols.count;
    size_t size = sizeof(struct block) + count * sizeof *symbols->items + listing->texts.count;
    if (!count || !mapping_allocate(&symbols->block, size))
        return;
    struct block *block = (struct block *)symbols->block.data;
    ranges_sort(&listing->order);
    ARRAY_EACH (range, listing->order)
        block->items[block->count++] = listing->symbols.items[range->value];
    memcpy(block->items + count, listing->texts.items, listing->texts.count);
    point_into_block(symbols);
}

void kernel_symbols_load(struct kernel_symbols *symbols, const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    struct listing listing = {0};
    bytes_append(&listing.texts, "", 1);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;)
        add_line(&listing, line);
    if (!ferror(file))
        make_block(symbols, &listing);
    free(line);
    fclose(file);
    free(listing.symbols.items);
    free(listing.order.items);
    free(listing.texts.items);
    arena_clear(&listing.demangled);
}

static const char *find(const struct kernel_symbols *symbols, uint64_t address,
                        bool only_built_in) {
    size_t after = ARRAY_FIRST_ABOVE(*symbols, address, address);
    const struct kernel_symbol *symbol = after ? &symbols->items[after - 1] : NULL;
    if (!symbol || address - symbol->address >= FUNCTION_SIZE_LIMIT)
        return NULL;
    // The kernel lists the best of several aliases first.
    while (symbol > symbols->items && symbol[-1].address == symbol->address && symbol[-1].name)
        symbol--;
    return symbol->name && (symbol->is_built_in || !only_built_in)
               ? (const char *)(symbols->items + symbols->count) + symbol->name
               : NULL;
}

const char *kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address) {
    return find(symbols, address, false);
}

void kernel_symbols_clear(struct kernel_symbols *symbols) {
    mapping_release(&symbols->block);
    *symbols = (struct kernel_symbols){0};
}

static struct kernel_symbols current, since_boot;

static void load_current(void) {
    kernel_symbols_load(&current, "/proc/kallsyms");
}

static const struct kernel_symbols *current_symbols(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_current);
    return &current;
}

static bool identify_boot(uint64_t *hash) {
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file)
        return false;
    char id[64];
    size_t size = fread(id, 1, sizeof id, file);
    fclose(file);
    *hash = XXH3_64bits(id, size);
    return size;
}

static void load_since_boot(void) {
    struct cache_key key = {.kind = "kernel1"};
    bool has_key = identify_boot(&key.hash);
    if (has_key && cache_read(key, &since_boot.block)) {
        point_into_block(&since_boot);
        return;
    }
    since_boot = *current_symbols();
    if (has_key && since_boot.count)
        cache_write(key, since_boot.block.data, since_boot.block.size);
}

bool kernel_symbols_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_since_boot);
    return since_boot.count;
}

const char *kernel_symbols_built_in(uint64_t address) {
    return kernel_symbols_prepare() ? find(&since_boot, address, true) : NULL;
}

const char *kernel_symbols_name(uint64_t address) {
    const char *name = kernel_symbols_built_in(address);
    return name ? name : kernel_symbols_find(current_symbols(), address);
}
