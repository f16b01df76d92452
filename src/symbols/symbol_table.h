// The functions in an image's .symtab and .dynsym, and in those of its debug file.
#pragma once

#include "symbols/image_private.h"
#include "symbols/ranges.h"

struct symbol {
    const char *text;     // as the file has it
    const char *name;     // demangled, once it has been asked for
    uint64_t section_end; // for a symbol without a size, which ends there at the latest
    bool is_local, is_old_version;
    bool is_indirect; // an ifunc, whose code only picks the real function
};

struct symbol_table {
    const struct image *image;
    ARRAY(struct symbol) symbols;
    range_table ranges; // of indexes into `symbols`
};

// `debug_file` may be closed. Both must outlive the table.
void symbol_table_load(struct symbol_table *table, const struct image *image,
                       const struct elf_file *debug_file);
void symbol_table_clear(struct symbol_table *table);

// Of several aliases, the one that a programmer would call. NULL if no symbol covers the address.
struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

// Whether it names the rarely run code that a compiler has moved out of a function.
bool symbol_is_cold_part(const char *symbol);
