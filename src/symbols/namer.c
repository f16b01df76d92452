#include "symbols/namer.h"

#include "symbols/debug_info.h"
#include "symbols/debug_sections.h"
#include "symbols/demangle.h"
#include "symbols/kernel_symbols.h"
#include "symbols/namer_tables.h"
#include "symbols/packages.h"

#include <inttypes.h>

// What is known of one image. The tables are read when its first address is named.
struct module {
    const struct image *image;
    struct debug_file debug_file;
    uint32_t flags;
    bool is_loaded;
    struct symbol_table symbols;
    struct plt plt;
    struct debug_info *debug_info;
};

struct namer {
    struct map modules; // by image
    struct debug_search search;
    struct packages packages;
    struct arena arena;
    frame_array frames;
    char *made_name; // the latest name that is in no table
};

struct namer *namer_create(bool debuginfod) {
    struct namer *namer = allocate_zeroed(1, sizeof *namer);
    namer->search.directory = allocate_copy("/usr/lib/debug");
    namer->search.may_download = debuginfod;
    namer->packages.database = "/var/lib/dpkg/info";
    return namer;
}

void namer_set_debug_directory(struct namer *namer, const char *directory) {
    free(namer->search.directory);
    namer->search.directory = allocate_copy(directory);
}

void namer_destroy(struct namer *namer) {
    if (!namer)
        return;
    MAP_EACH (entry, namer->modules) {
        struct module *module = (struct module *)entry->value;
        debug_info_close(module->debug_info);
        plt_clear(&module->plt);
        symbol_table_clear(&module->symbols);
        debug_file_close(&module->debug_file);
        free(module);
    }
    map_clear(&namer->modules);
    debug_search_clear(&namer->search);
    packages_clear(&namer->packages);
    arena_clear(&namer->arena);
    free(namer->frames.items);
    free(namer->made_name);
    free(namer);
}

static bool has_lines(const struct elf_file *file) {
    return debug_sections_has(file, "info") && debug_sections_has(file, "line");
}

static bool has_symbols(const struct elf_file *file) {
    struct elf_section section;
    return elf_file_find_section(file, ".symtab", &section);
}

static void survey(struct namer *namer, struct module *module) {
    const struct elf_file *own = &module->image->file, *separate = &module->debug_file.file;
    if (!has_lines(own) && !module->image->is_object)
        debug_search_image(&namer->search, module->image, &module->debug_file);
    if (!has_symbols(own) && !has_symbols(separate))
        module->flags |= MODULE_NO_SYMBOLS;
    if (!has_lines(own) && !has_lines(separate))
        module->flags |= MODULE_NO_LINES;
}

static struct module *module_of(struct namer *namer, const struct image *image) {
    struct module *module = map_get_pointer(&namer->modules, (uint64_t)image);
    if (!module) {
        module = allocate_zeroed(1, sizeof *module);
        module->image = image;
        map_put(&namer->modules, (uint64_t)image, (uint64_t)module);
        if (!image_was_overwritten(image))
            survey(namer, module);
        else
            module->flags = MODULE_UNREADABLE;
    }
    return module;
}

static void load_tables(struct namer *namer, struct module *module) {
    const struct image *image = module->image;
    const struct debug_file *separate = &module->debug_file;
    module->is_loaded = true;
    symbol_table_load(&module->symbols, image, &separate->file);
    if (module->flags & MODULE_NO_LINES)
        return;
    module->debug_info = separate->path
                             ? debug_info_open(&separate->file, separate->path, &namer->search)
                             : debug_info_open(&image->file, image->path, &namer->search);
    if (!module->debug_info)
        module->flags |= MODULE_NO_LINES;
}

static const char *keep_made_name(struct namer *namer, char *name) {
    free(namer->made_name);
    namer->made_name = name;
    return name;
}

static const char *function_name(struct namer *namer, struct module *module, uint64_t address) {
    const char *import = plt_find(&module->plt, &module->symbols, address);
    if (import)
        return keep_made_name(namer, allocate_format("%s@plt", demangle(&namer->arena, import)));
    struct symbol *symbol = symbol_table_find(&module->symbols, address);
    if (symbol && !symbol->name)
        symbol->name = demangle(&namer->arena, symbol->text);
    if (symbol && symbol->name[0])
        return symbol->name;
    return module->debug_info ? debug_info_function(module->debug_info, address) : NULL;
}

static void leave_unnamed(struct namer *namer, const struct image *image, uint64_t address) {
    const char *slash = strrchr(image->path, '/');
    char *name = allocate_format("%s+0x%" PRIx64, slash ? slash + 1 : image->path, address);
    namer->frames.items[0].function = keep_made_name(namer, name);
    namer->frames.items[0].type = FRAME_UNNAMED;
}

static void name_readable(struct namer *namer, struct module *module, uint64_t address) {
    if (!module->is_loaded)
        load_tables(namer, module);
    if (module->debug_info)
        debug_info_frames(module->debug_info, address, &namer->frames);
    if (!namer->frames.count)
        ARRAY_PUSH(namer->frames, {.file = ""});
    if (!namer->frames.items[0].function)
        namer->frames.items[0].function = function_name(namer, module, address);
    if (!namer->frames.items[0].function) {
        uint64_t start = image_function_start(module->image, address);
        leave_unnamed(namer, module->image, start ? start : address);
    } else if (module->image->is_object) {
        namer->frames.items[0].type = FRAME_JIT;
    }
}

struct named_frames namer_name(struct namer *namer, struct image *image, uint64_t address) {
    struct module *module = module_of(namer, image);
    namer->frames.count = 0;
    if (image_was_overwritten(image))
        module->flags |= MODULE_UNREADABLE;
    if (module->flags & MODULE_UNREADABLE) {
        ARRAY_PUSH(namer->frames, {.file = ""});
        leave_unnamed(namer, image, address);
    } else {
        name_readable(namer, module, address);
    }
    return (struct named_frames){namer->frames.items, namer->frames.count};
}

struct namer_tables namer_tables(struct namer *namer, struct image *image) {
    struct module *module = module_of(namer, image);
    if (module->flags & MODULE_UNREADABLE || image_was_overwritten(image))
        return (struct namer_tables){0};
    if (!module->is_loaded)
        load_tables(namer, module);
    return (struct namer_tables){&module->symbols, &module->plt, module->debug_info};
}

struct named_frames namer_name_kernel(struct namer *namer, uint64_t address) {
    const char *name = kernel_symbols_name(address);
    namer->frames.count = 0;
    ARRAY_PUSH(namer->frames,
               {.function = name ? name : MARKER_KERNEL, .file = "", .type = FRAME_KERNEL});
    return (struct named_frames){namer->frames.items, namer->frames.count};
}

uint32_t namer_flags(struct namer *namer, struct image *image) {
    return module_of(namer, image)->flags;
}

const char *namer_debug_package(struct namer *namer, struct image *image) {
    return image->is_vdso ? "" : packages_find_debug(&namer->packages, image->path);
}
