#include "symbols/debug_info.h"

#include "symbols/debug_sections.h"
#include "symbols/dwarf_lines.h"
#include "symbols/dwarf_names.h"
#include "symbols/dwarf_scopes.h"
#include "symbols/dwarf_units.h"

#include <dwarf.h>

struct debug_info {
    Dwarf *dwarf, *shared_dwarf;
    struct elf_file expanded, shared_expanded;
    struct debug_file shared;
    struct dwarf_units units;
    struct dwarf_scopes scopes;
    struct dwarf_names names;
    struct dwarf_lines lines;
};

// Without this libdw would search by itself, check nothing and keep the descriptor.
static bool attach_shared_file(struct debug_info *info, const struct elf_file *file,
                               const char *path, struct debug_search *search) {
    struct elf_section section;
    if (!elf_file_find_section(file, ".gnu_debugaltlink", &section))
        return true;
    const char *link = (const char *)elf_file_section_bytes(file, &section);
    size_t link_size = strnlen(link, section.header.sh_size) + 1;
    char build_id[BUILD_ID_TEXT_SIZE];
    build_id_format(build_id, link + link_size, (ssize_t)(section.header.sh_size - link_size));
    if (!build_id[0] || !debug_search_shared(search, path, link, build_id, &info->shared))
        return false;
    const struct elf_file *shared =
        debug_sections_expand(&info->shared.file, &info->shared_expanded);
    info->shared_dwarf = shared ? dwarf_begin_elf(shared->elf, DWARF_C_READ, NULL) : NULL;
    if (info->shared_dwarf)
        dwarf_setalt(info->dwarf, info->shared_dwarf);
    return info->shared_dwarf != NULL;
}

struct debug_info *debug_info_open(const struct elf_file *file, const char *path,
                                   struct debug_search *search) {
    struct debug_info *info = allocate_zeroed(1, sizeof *info);
    const struct elf_file *readable = debug_sections_expand(file, &info->expanded);
    info->dwarf = readable ? dwarf_begin_elf(readable->elf, DWARF_C_READ, NULL) : NULL;
    if (!info->dwarf || !attach_shared_file(info, file, path, search)) {
        debug_info_close(info);
        return NULL;
    }
    dwarf_units_load(&info->units, info->dwarf, readable);
    dwarf_lines_load(&info->lines, readable);
    return info;
}

struct debug_info *debug_info_open_installed(const struct image *image,
                                             struct debug_file *separate) {
    struct debug_search search = debug_search_installed();
    struct debug_info *info = NULL;
    if (debug_sections_has(&image->file, "info"))
        info = debug_info_open(&image->file, image->path, &search);
    else if (debug_search_image(&search, image, separate))
        info = debug_info_open(&separate->file, separate->path, &search);
    debug_search_clear(&search);
    return info;
}

const char *debug_info_name(struct debug_info *info, Dwarf_Die *die) {
    return dwarf_names_get(&info->names, die);
}

Dwarf *debug_info_dwarf(const struct debug_info *info) {
    return info->dwarf;
}

void debug_info_close(struct debug_info *info) {
    if (!info)
        return;
    dwarf_lines_clear(&info->lines);
    dwarf_names_clear(&info->names);
    dwarf_scopes_clear(&info->scopes);
    dwarf_units_clear(&info->units);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared_dwarf);
    elf_file_close(&info->expanded);
    elf_file_close(&info->shared_expanded);
    debug_file_close(&info->shared);
    free(info);
}

// Julia gives -1 to code that it made up.
static uint32_t line_number(uint32_t line) {
    return line == UINT32_MAX ? 0 : line;
}

static struct named_frame place_of_address(struct debug_info *info, Dwarf_Die *unit,
                                           uint64_t address) {
    struct dwarf_line line = dwarf_lines_find(&info->lines, unit, address);
    return (struct named_frame){.file = line.path, .line = line_number(line.number)};
}

static struct named_frame place_of_call(struct debug_info *info, Dwarf_Die *unit, Dwarf_Die *call) {
    Dwarf_Attribute attribute;
    Dwarf_Word file, line = 0;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file))
        return (struct named_frame){.file = ""};
    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line);
    return (struct named_frame){.file = dwarf_lines_path(&info->lines, unit, file),
                                .line = line_number((uint32_t)line)};
}

static void reverse(frame_array *frames) {
    for (size_t low = 0, high = frames->count - 1; low < high; low++, high--) {
        struct named_frame frame = frames->items[low];
        frames->items[low] = frames->items[high];
        frames->items[high] = frame;
    }
}

void debug_info_frames(struct debug_info *info, uint64_t address, frame_array *frames) {
    Dwarf_Die unit;
    if (!dwarf_units_find(&info->units, address, &unit))
        return;
    struct named_frame frame = place_of_address(info, &unit, address);
    struct dwarf_scope *scope = dwarf_scopes_find(&info->scopes, &unit, address);
    for (; scope && scope->caller_distance; scope -= scope->caller_distance) {
        frame.function = dwarf_names_get(&info->names, &scope->die);
        frame.type = FRAME_INLINED;
        if (frame.function)
            ARRAY_PUSH(*frames, frame);
        frame = place_of_call(info, &unit, &scope->die);
    }
    if (scope && dwarf_srclang(&unit) == DW_LANG_Julia) {
        frame.function = dwarf_names_get(&info->names, &scope->die);
        frame.type = FRAME_JIT;
    }
    ARRAY_PUSH(*frames, frame);
    reverse(frames);
}

Dwarf_Die *debug_info_function_die(struct debug_info *info, uint64_t address) {
    Dwarf_Die unit;
    if (!dwarf_units_find(&info->units, address, &unit))
        return NULL;
    struct dwarf_scope *scope = dwarf_scopes_find(&info->scopes, &unit, address);
    while (scope && scope->caller_distance)
        scope -= scope->caller_distance;
    return scope ? &scope->die : NULL;
}

const char *debug_info_function(struct debug_info *info, uint64_t address) {
    Dwarf_Die *function = debug_info_function_die(info, address);
    return function ? dwarf_names_get(&info->names, function) : NULL;
}
