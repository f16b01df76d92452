#include "agent/julia/library.h"

#include "agent/channel.h"
#include "agent/patch.h"
#include "agent/text.h"
#include "wire/system.h"

#include <fcntl.h>
#include <string.h>

enum {
    MAX_NAME = 256
};

static struct library {
    const char *stem;
    const struct link_map *module;
    const Elf64_Sym *symbols; // of .symtab, which is in the file and not in memory
    size_t symbol_count;
    const char *names;
} libraries[] = {
    [JULIA_LOADER] = {.stem = "libjulia"},
    [JULIA_RUNTIME] = {.stem = "libjulia-internal"},
    [JULIA_CODEGEN] = {.stem = "libjulia-codegen"},
};

// The program is about to run this file, so it is trusted as the program trusts it.
static void map_symbol_table(struct library *library) {
    long file = SYSTEM_CALL(SYS_openat, AT_FDCWD, library->module->l_name, O_RDONLY | O_CLOEXEC);
    struct stat status = {0};
    SYSTEM_CALL(SYS_fstat, file, &status);
    long image = SYSTEM_CALL(SYS_mmap, 0, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    SYSTEM_CALL(SYS_close, file);
    if (image < 0)
        return;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    if (header->e_shoff + header->e_shnum * sizeof *sections > (uint64_t)status.st_size)
        return;
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        if (section->sh_type == SHT_SYMTAB || (section->sh_type == SHT_DYNSYM && !library->names)) {
            library->symbols = (const Elf64_Sym *)(image + section->sh_offset);
            library->symbol_count = section->sh_size / sizeof(Elf64_Sym);
            library->names = (const char *)(image + sections[section->sh_link].sh_offset);
        }
    }
}

enum julia_library julia_library_adopt(const struct link_map *module) {
    const char *name = module->l_name;
    for (const char *letter = name; *letter; letter++)
        if (*letter == '/')
            name = letter + 1;
    for (enum julia_library kind = 0; kind < JULIA_NO_LIBRARY; kind++) {
        const char *rest = text_after(name, libraries[kind].stem);
        if (rest && (text_after(rest, ".so") || text_after(rest, "-debug.so")) &&
            !libraries[kind].module) {
            libraries[kind].module = module;
            map_symbol_table(&libraries[kind]);
            return kind;
        }
    }
    return JULIA_NO_LIBRARY;
}

static struct symbol scan(const struct library *library, const char *name, bool is_start) {
    for (size_t index = 0; index < library->symbol_count; index++) {
        const Elf64_Sym *symbol = &library->symbols[index];
        const char *rest =
            symbol->st_shndx ? text_after(library->names + symbol->st_name, name) : NULL;
        // The compiler's cold parts and clones have the function's name, a dot, and more.
        while (is_start && rest && *rest && *rest != '.')
            rest++;
        if (rest && !*rest)
            return (struct symbol){(void *)(library->module->l_addr + symbol->st_value),
                                   symbol->st_size, library->module};
    }
    return (struct symbol){0};
}

struct symbol julia_symbol(enum julia_library kind, const char *names) {
    const struct library *library = &libraries[kind];
    struct symbol symbol = {0};
    while (library->module && *names && !symbol.address) {
        char name[MAX_NAME];
        size_t length = 0;
        for (; *names && *names != ' '; names++)
            if (length < MAX_NAME - 1)
                name[length++] = *names;
        names += *names == ' ';
        bool is_start = length && name[length - 1] == '*';
        name[length - is_start] = '\0';
        if (!is_start)
            symbol = symbols_find_in(library->module, name);
        if (!symbol.address)
            symbol = scan(library, name, is_start);
    }
    return symbol;
}

static void note_missing(unsigned source, const char *feature, const char *names, const char *why) {
    CHANNEL_NOTE(source, "not recorded in this Julia: ", feature, " (", names, ": ", why, ")");
}

void *julia_require(enum julia_library library, const char *names, unsigned source,
                    const char *feature) {
    void *address = julia_symbol(library, names).address;
    if (!address)
        note_missing(source, feature, names, "no such symbol");
    return address;
}

bool julia_hook(enum julia_library library, const char *names, void *hook, void *original,
                unsigned source, const char *feature) {
    struct symbol function = julia_symbol(library, names);
    const char *refusal = function.address
                              ? patch_entry(function.address, function.size, hook, original)
                              : "no such symbol";
    if (refusal)
        note_missing(source, feature, names, refusal);
    return !refusal;
}
