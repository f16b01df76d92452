// Lists an image's functions, for choosing among them by name.
#pragma once

#include "base/array.h"
#include "symbols/image.h"

struct image_function {
    const char *symbol; // as the file has it
    const char *name;   // demangled
    uint64_t address, size;
    bool is_indirect;     // an ifunc
    const char *obstacle; // why it is not an ordinary function that calls enter, or NULL
};

struct function_visitor {
    bool (*wants)(struct function_visitor *visitor, const char *symbol); // spares the demangling
    void (*visit)(struct function_visitor *visitor, const struct image_function *function);
};

// Visits each symbol of .symtab and .dynsym, and of an installed debug file. A function may come
// more than once; cold parts never do. The texts last only for the visit. Safe while another thread
// names the image.
void image_visit_functions(const struct image *image, struct function_visitor *visitor);

// A function or a cold part.
struct extent {
    uint64_t address, size;
    uint64_t name_hash; // never 0; a cold part has that of its function
    bool is_cold;
};

typedef ARRAY(struct extent) extent_array;

// Adds those of the same symbols, by address. As safe as the visit.
void image_list_extents(const struct image *image, extent_array *extents);
