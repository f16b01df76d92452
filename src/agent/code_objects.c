#include "agent/code_objects.h"

#include "agent/channel.h"
#include "agent/code_text.h"
#include "agent/state.h"
#include "agent/thread.h"

#include <elf.h>
#include <string.h>

enum {
    GRANULE = 16 * 1024,
    BUCKET_COUNT = 4096,
    MAX_PIECES = 1 << 22,
};

// A section of code, which is listed under each granule that it touches. Lists only grow, at their
// heads, so they are read without a lock.
struct piece {
    const struct piece *next;
    uint64_t start, size;
    uint64_t table, table_size;
};

static const struct piece *_Atomic buckets[BUCKET_COUNT];
static struct piece *_Atomic pieces;
static _Atomic size_t piece_count;

static struct piece *new_piece(void) {
    struct piece *none = NULL, *fresh = pieces ? NULL : system_allocate(MAX_PIECES * sizeof *fresh);
    if (fresh && !atomic_compare_exchange_strong(&pieces, &none, fresh))
        SYSTEM_CALL(SYS_munmap, fresh, MAX_PIECES * sizeof *fresh);
    size_t number = piece_count++;
    return pieces && number < MAX_PIECES ? pieces + number : NULL;
}

static void add_code(struct piece like) {
    for (uint64_t granule = like.start / GRANULE; granule * GRANULE < like.start + like.size;
         granule++) {
        struct piece *piece = new_piece();
        if (!piece)
            return;
        *piece = like;
        while (!atomic_compare_exchange_weak(&buckets[granule % BUCKET_COUNT], &piece->next, piece))
            continue;
    }
}

bool code_object_find_table(uint64_t address, struct cfi_table *table) {
    const struct piece *piece = buckets[address / GRANULE % BUCKET_COUNT];
    while (piece && address - piece->start >= piece->size)
        piece = piece->next;
    // A stray address may lead here while the JIT still keeps the table's pages closed.
    if (!piece || !stack_page_is_readable(piece->table) ||
        !stack_page_is_readable(piece->table + piece->table_size - 1))
        return false;
    *table = (struct cfi_table){
        .data = (const uint8_t *)piece->table, .size = piece->table_size, .address = piece->table};
    return true;
}

struct object {
    const Elf64_Shdr *sections;
    size_t section_count;
    const char *section_names;
    code_section_finder *find;
    const void *context;
};

static bool read_object(const char *bytes, size_t size, struct object *object) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    if (size < sizeof *header || size > WIRE_MAX_CODE_OBJECT ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_type != ET_REL ||
        header->e_shnum > WIRE_MAX_CODE_SECTIONS || header->e_shstrndx >= header->e_shnum ||
        header->e_shoff > size || header->e_shnum * sizeof(Elf64_Shdr) > size - header->e_shoff)
        return false;
    object->sections = (const Elf64_Shdr *)(bytes + header->e_shoff);
    object->section_count = header->e_shnum;
    object->section_names = bytes + object->sections[header->e_shstrndx].sh_offset;
    return true;
}

static uint64_t address_of(const struct object *object, const Elf64_Shdr *section) {
    if (!(section->sh_flags & SHF_ALLOC) || !section->sh_size)
        return 0;
    return object->find ? object->find(object->context, object->section_names + section->sh_name)
                        : section->sh_addr;
}

static void add_sections(const struct object *object) {
    const Elf64_Shdr *end = object->sections + object->section_count;
    struct piece piece = {0};
    for (const Elf64_Shdr *section = object->sections; section < end; section++)
        if (strcmp(object->section_names + section->sh_name, ".eh_frame") == 0)
            piece = (struct piece){.table = address_of(object, section),
                                   .table_size = section->sh_size};
    for (const Elf64_Shdr *section = object->sections; piece.table && section < end; section++) {
        piece.start = section->sh_flags & SHF_EXECINSTR ? address_of(object, section) : 0;
        piece.size = section->sh_size;
        if (piece.start)
            add_code(piece);
    }
}

// `find` may allocate, which writes records, so it is not called while one is half written.
static void send_object(struct ring *ring, const char *bytes, size_t size,
                        const struct object *object) {
    uint64_t fields[1 + object->section_count];
    fields[0] = size;
    for (size_t index = 0; index < object->section_count; index++) {
        const Elf64_Shdr *section = &object->sections[index];
        fields[1 + index] = section->sh_flags & SHF_EXECINSTR ? address_of(object, section) : 0;
    }
    for (uint64_t offset = 0; offset < size; offset += WIRE_CODE_PIECE)
        ring_write(ring, RECORD_CODE_BYTES, 0, &offset, 1, bytes + offset,
                   size - offset < WIRE_CODE_PIECE ? size - offset : WIRE_CODE_PIECE);
    ring_write(ring, RECORD_CODE_OBJECT, 0, fields, 1 + object->section_count, NULL, 0);
}

void code_object_load(const void *object, size_t size, code_section_finder *find,
                      const void *context) {
    struct thread *thread = agent_is_recording() ? thread_current() : NULL;
    struct object read = {.find = find, .context = context};
    if (!thread)
        return;
    if (read_object(object, size, &read)) {
        add_sections(&read);
        send_object(&thread->events, object, size, &read);
    } else {
        CHANNEL_NOTE_ONCE(0, "some generated code has no names: it is not a usual ELF object");
    }
}

void code_object_name(const char *symbol, size_t symbol_length, const char *name) {
    code_text_write(RECORD_CODE_SYMBOL, NULL, 0, symbol, symbol_length, name);
}

void code_object_set_sources(const char *folder) {
    code_text_write(RECORD_CODE_SOURCES, NULL, 0, folder, strlen(folder), "");
}
