#include "symbols/usdt.h"

#include "base/interner.h"
#include "symbols/debug_search.h"

enum {
    NOTE_TYPE = 3
};

static const char NOTE_OWNER[] = "stapsdt";

struct note_start {
    uint64_t address, base, semaphore;
};

struct reader {
    struct operand_symbols symbols;
    const struct image *image;
    struct usdt_sites sites;
    bool has_variables;
    struct interner names;
    struct map addresses; // by name; AMBIGUOUS for statics of several source files
};

static const uint64_t AMBIGUOUS = UINT64_MAX;

static void add_variables(struct reader *reader, const struct elf_file *file) {
    for (struct elf_section section = {0}; elf_file_next_section(file, &section);) {
        if (section.header.sh_type != SHT_SYMTAB && section.header.sh_type != SHT_DYNSYM)
            continue;
        Elf_Data *data = elf_getdata(section.handle, NULL);
        GElf_Sym symbol;
        for (int index = 1; gelf_getsym(data, index, &symbol); index++) {
            const char *name = elf_strptr(file->elf, section.header.sh_link, symbol.st_name);
            if (!name || symbol.st_shndx == SHN_UNDEF || !symbol.st_value)
                continue;
            uint32_t number = interner_add(&reader->names, name);
            uint64_t known = map_get(&reader->addresses, number);
            map_put(&reader->addresses, number,
                    known && known != symbol.st_value ? AMBIGUOUS : symbol.st_value);
        }
    }
}

// Few files have an operand that names a symbol, so the tables are read on demand.
static bool find_variable(struct operand_symbols *symbols, const char *name, uint64_t *address) {
    struct reader *reader = (struct reader *)symbols;
    if (!reader->has_variables) {
        struct debug_file separate = {0};
        debug_search_installed_symbols(reader->image, &separate);
        add_variables(reader, &reader->image->file);
        add_variables(reader, &separate.file);
        debug_file_close(&separate);
        reader->has_variables = true;
    }
    *address = map_get(&reader->addresses, interner_add(&reader->names, name));
    return *address && *address != AMBIGUOUS;
}

// Spaces divide the arguments, except in brackets: "8@(%rax, %rbx)".
static bool read_arguments(struct reader *reader, char *text, struct usdt_site *site) {
    reader->symbols.site = site->address;
    while (*(text += strspn(text, " "))) {
        if (site->argument_count == USDT_MOST_ARGUMENTS)
            return false;
        char *start = text, *end = text;
        for (bool is_inside = false; *text && (is_inside || *text != ' '); text++) {
            is_inside = *text == '(' || (is_inside && *text != ')');
            if (*text != ' ')
                *end++ = *text;
        }
        text += *text != '\0';
        *end = '\0';
        site->texts[site->argument_count] = start;
        site->arguments[site->argument_count++] = operand_parse(start, &reader->symbols);
    }
    return true;
}

// A breakpoint anywhere else might land inside an instruction, and change the program.
static bool is_nop(const struct image *image, uint64_t address) {
    uint64_t offset;
    const uint8_t *code = image_bytes_at(image, address, 2);
    return code && image_offset_of_address(image, address, PF_X, &offset) &&
           (code[0] == 0x90 || (code[0] == 0x0f && code[1] == 0x1f));
}

static bool read_note(struct reader *reader, const char *bytes, size_t size, uint64_t base) {
    struct note_start start;
    if (size <= sizeof start)
        return false;
    memcpy(&start, bytes, sizeof start);
    size -= sizeof start;
    char *provider = arena_copy(&reader->sites.texts, bytes + sizeof start, size);
    char *end = provider + size, *name = provider + strlen(provider) + 1;
    char *arguments = name < end ? name + strlen(name) + 1 : end;
    // A tool such as prelink may have moved the file's addresses, and not those in the notes.
    uint64_t shift = base && start.base ? base - start.base : 0, offset;
    struct usdt_site site = {.provider = provider,
                             .name = name,
                             .address = start.address + shift,
                             .semaphore = start.semaphore ? start.semaphore + shift : 0};
    if (arguments >= end || !is_nop(reader->image, site.address) ||
        (site.semaphore &&
         !image_offset_of_address(reader->image, site.semaphore, PF_W, &offset)) ||
        !read_arguments(reader, arguments, &site))
        return false;
    ARRAY_PUSH(reader->sites.list, site);
    return true;
}

struct usdt_sites usdt_read(const struct image *image) {
    struct reader reader = {.symbols.find = find_variable, .image = image};
    struct elf_section notes, base;
    if (!elf_file_find_section(&image->file, ".note.stapsdt", &notes))
        return reader.sites;
    bool has_base = elf_file_find_section(&image->file, ".stapsdt.base", &base);
    Elf_Data *data = elf_getdata(notes.handle, NULL);
    GElf_Nhdr header;
    size_t next = 0, owner, content;
    for (size_t end; data && (end = gelf_getnote(data, next, &header, &owner, &content));
         next = end) {
        const char *bytes = data->d_buf;
        if (header.n_type == NOTE_TYPE && header.n_namesz == sizeof NOTE_OWNER &&
            memcmp(bytes + owner, NOTE_OWNER, sizeof NOTE_OWNER) == 0)
            reader.sites.damaged += !read_note(&reader, bytes + content, header.n_descsz,
                                               has_base ? base.header.sh_addr : 0);
    }
    reader.sites.damaged += next < notes.header.sh_size;
    interner_clear(&reader.names);
    map_clear(&reader.addresses);
    return reader.sites;
}

void usdt_clear(struct usdt_sites *sites) {
    free(sites->list.items);
    arena_clear(&sites->texts);
    *sites = (struct usdt_sites){0};
}
