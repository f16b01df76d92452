// The frames at an address according to a file's DWARF.
//
// This uses libdw and not libdwfl, whose standard callbacks contact debuginfod unasked and keep
// descriptors open.
#pragma once

#include "symbols/debug_search.h"
#include "symbols/namer.h"

#include <elfutils/libdw.h>

struct debug_info;

typedef ARRAY(struct named_frame) frame_array;

// `file`, which is at `path`, must outlive the result. NULL if its DWARF is missing or damaged, or
// depends on a dwz file that cannot be found.
struct debug_info *debug_info_open(const struct elf_file *file, const char *path,
                                   struct debug_search *search);
// The same for an image's own DWARF or its installed debug file, which `separate` then holds.
struct debug_info *debug_info_open_installed(const struct image *image,
                                             struct debug_file *separate);
void debug_info_close(struct debug_info *info);

// As dwarf_names_get, and the whole of the DWARF for other walks.
const char *debug_info_name(struct debug_info *info, Dwarf_Die *die);
Dwarf *debug_info_dwarf(const struct debug_info *info);

// Fills the empty `frames`, outermost first, or leaves it empty. Except in Julia's code the first
// frame has no function: symbols name it better, and if there is none debug_info_function does.
void debug_info_frames(struct debug_info *info, uint64_t address, frame_array *frames);
const char *debug_info_function(struct debug_info *info, uint64_t address);
Dwarf_Die *debug_info_function_die(struct debug_info *info, uint64_t address);
