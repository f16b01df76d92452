// An executable or library, opened for its addresses, unwind tables and names.
//
// The file's content is untrusted. All addresses are as the ELF file has them, before any load
// bias. The functions of this header only read what image_open prepared, so they are safe while
// another thread names the same image through namer.h. The first large file installs a handler for
// SIGBUS (see mapping.h), so the threads that use images must not block that signal.
#pragma once

#include "unwind/cfi.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct image;

// Takes over `descriptor`, a regular file, and closes it before returning: a build may load
// thousands of images. `path` is where the program loaded it from. NULL if it is not x86-64 ELF.
struct image *image_open(int descriptor, const char *path);

// The same for a path, which must lead to a regular file.
struct image *image_open_path(const char *path);

// The vDSO of wick's own process, which is the target's too.
struct image *image_open_vdso(void);

void image_close(struct image *image);

// In lower-case hexadecimal; empty if there is none.
const char *image_build_id(const struct image *image);

// The address at which the executable segment that is mapped from `offset` of the file shows that
// offset. `offset` is page-aligned, as mmap reports it.
bool image_address_of_offset(const struct image *image, uint64_t offset, uint64_t *address);

// Where an address is in the file, if its segment has the flag (PF_X or PF_W).
bool image_offset_of_address(const struct image *image, uint64_t address, uint32_t flag,
                             uint64_t *offset);

// From the start of the first executable segment to the end of the last.
bool image_code_range(const struct image *image, uint64_t *start, uint64_t *end);

// From .eh_frame, or for the entry point and _init, which may lack one.
bool image_find_row(const struct image *image, uint64_t address, struct cfi_row *row);

// For Go's code, which has a table of its own. That serves to unwind, but not to patch.
bool image_find_go_row(const struct image *image, uint64_t address, struct cfi_row *row);
bool image_has_go(const struct image *image);

// Whether the address is in the dynamic loader's entry point, if that is what the image is.
bool image_is_in_loader_entry(const struct image *image, uint64_t address);

// The image's .eh_frame, valid until it is closed. NULL if there is none.
const struct cfi_table *image_cfi(const struct image *image);

// The start of the function around `address` according to .eh_frame, or 0.
uint64_t image_function_start(const struct image *image, uint64_t address);
