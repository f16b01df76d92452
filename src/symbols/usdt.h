// The USDT probes of a file, from the notes that <sys/sdt.h> leaves in .note.stapsdt.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "symbols/image.h"
#include "symbols/operand.h"

enum {
    USDT_MOST_ARGUMENTS = 12
};

// One place where a probe fires. A probe has several if it was written or inlined more than once.
struct usdt_site {
    const char *provider, *name;
    uint64_t address;
    uint64_t semaphore; // the address of a counter that says whether anyone listens, or zero
    size_t argument_count;
    const char *texts[USDT_MOST_ARGUMENTS]; // as the note has them
    struct operand arguments[USDT_MOST_ARGUMENTS];
};

struct usdt_sites {
    ARRAY(struct usdt_site) list;
    size_t damaged; // notes that were left out, because they do not describe a probe of this file
    struct arena texts;
};

// Uses the image's libelf handle, so the image must not be one that a namer has.
struct usdt_sites usdt_read(const struct image *image);
void usdt_clear(struct usdt_sites *sites);
