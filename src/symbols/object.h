// A relocatable ELF object that a JIT has loaded, as an image whose addresses are the process's.
#pragma once

#include "symbols/image.h"
#include "symbols/ranges.h"

struct object_visitor {
    void (*visit_code)(struct object_visitor *visitor, uint64_t start, uint64_t end);
    void (*visit_function)(struct object_visitor *visitor, const char *symbol, uint64_t start);
};

// Copies the bytes, which are untrusted. `addresses` has one for each section, and matters only for
// those with code. NULL if it is not an x86-64 object.
struct image *object_open(const void *bytes, size_t size, const uint64_t *addresses, size_t count,
                          const char *path);

void object_visit(const struct image *image, struct object_visitor *visitor);

// Fills the empty table with the places in the code that refer to a named symbol. Each value points
// to the symbol's text.
void object_list_references(const struct image *image, range_table *references);
