// An executable or library, opened for its addresses, unwind tables and names.
//
// The file's content is untrusted. All addresses are as the ELF file has them, before any load
// bias. The functions of this header only read what image_open prepared, so they are safe while
// another thread names the same image through namer.h.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct image;

// Takes over `descriptor`, a regular file, and closes it before returning: a build may load
// thousands of images. `path` is where the program loaded it from. NULL if it is not x86-64 ELF.
struct image *image_open(int descriptor, const char *path);

// The vDSO of wick's own process, which is the target's too.
struct image *image_open_vdso(void);

void image_close(struct image *image);

// In lower-case hexadecimal; empty if there is none.
const char *image_build_id(const struct image *image);

// The address at which the executable segment that is mapped from `offset` of the file shows that
// offset. `offset` is page-aligned, as mmap reports it.
bool image_address_of_offset(const struct image *image, uint64_t offset, uint64_t *address);

// Bytes of the image with the address of the first. `data` is NULL if there are none.
struct image_bytes {
    const uint8_t *data;
    size_t size;
    uint64_t address;
};

struct image_bytes image_eh_frame(const struct image *image);
struct image_bytes image_eh_frame_header(const struct image *image);
