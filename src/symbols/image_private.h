// What the rest of this layer sees of an image. libelf is not thread-safe, so once the image is
// open only the namer's thread touches `file.elf`.
#pragma once

#include "base/array.h"
#include "symbols/elf_file.h"
#include "symbols/go_table.h"
#include "symbols/image.h"

struct image {
    struct elf_file file;
    char *path;
    bool is_vdso, is_object;
    uint64_t fingerprint, entry, initialiser;
    ARRAY(GElf_Phdr) segments; // the loadable ones
    struct cfi_table cfi;
    struct cfi_index_entry *built_index;
    struct go_table go;
};

// Takes over a file that object.c has linked.
struct image *image_of_object(const struct elf_file *file, const char *path);

// Whether the file has been rewritten in place since it was opened, so that its bytes are no
// longer those of the program that ran.
bool image_was_overwritten(const struct image *image);

// The `size` bytes that are loaded at `address`, or NULL.
const uint8_t *image_bytes_at(const struct image *image, uint64_t address, uint64_t size);
