// Prepares a file's DWARF sections for libdw.
//
// Left to itself, libdw inflates every compressed section with zlib, location lists and macros
// included, and older versions cannot read zstd. That is most of the cost of naming a few addresses
// in libc. So the sections that naming needs are expanded here, into a small ELF file in memory,
// which is cached.
#pragma once

#include "symbols/elf_file.h"

// `name` is without its prefix: "info" stands for .debug_info and .zdebug_info.
bool debug_sections_has(const struct elf_file *file, const char *name);

// The file for libdw to read: `file` if nothing in it is compressed, otherwise `expanded`, which
// the caller closes. NULL if a section is damaged.
const struct elf_file *debug_sections_expand(const struct elf_file *file,
                                             struct elf_file *expanded);
