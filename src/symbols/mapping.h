// The bytes of a file, with no descriptor kept open.
//
// A build may overwrite or truncate a file that is being named. Small files are therefore copied.
// Large ones are mapped, and a handler of SIGBUS puts zeros where their pages have gone.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The bytes are private and writable, and zeros follow them, so that no string runs off the end.
struct mapping {
    uint8_t *data;
    size_t size;
    struct mapping_guard *guard; // NULL unless the bytes are still the file's
};

// Fails unless `descriptor` is a regular file with some content.
bool mapping_of_file(struct mapping *mapping, int descriptor);

// Zeroed memory.
bool mapping_allocate(struct mapping *mapping, size_t size);

// A zeroed mapping may be released too.
void mapping_release(struct mapping *mapping);
