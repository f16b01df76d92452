// A mapping does not tell the file's size. Past its end the last page reads as zeros and the others
// cannot be read, so each page is probed, and a record counts once its first fields are not zero.
#include "agent/jit_tables.h"

#include "agent/stack_bounds.h"
#include "wire/jitdump.h"
#include "wire/system.h"

#include <stdatomic.h>
#include <string.h>

enum {
    MAPPED_SIZE = 1 << 30,
    GRANULE = 1024,
    BUCKET_COUNT = 1 << 16,
    MAX_PIECES = 1 << 21,
    MAX_CODE_SIZE = 16 << 20,
    // Following costs a system call for each frame, which a JIT without unwind data is spared.
    LOADS_TO_WAIT = 64,
};

struct table {
    const uint8_t *data;
    uint64_t size;
};

// Code, listed under each granule that it touches. The newest comes first.
struct piece {
    const struct piece *next;
    uint64_t start, size;
    struct table table;
};

struct tables {
    const uint8_t *file;
    uint64_t offset, piece_count, load_count;
    struct table coming;
    bool has_data;
    atomic_flag is_being_read;
    const struct piece *_Atomic buckets[BUCKET_COUNT];
    struct piece pieces[MAX_PIECES];
};

// Never unmapped, since another thread may be walking.
static struct tables *_Atomic followed;

void jit_tables_follow(int descriptor) {
    long file = SYSTEM_CALL(SYS_mmap, 0, MAPPED_SIZE, PROT_READ, MAP_SHARED, descriptor, 0);
    struct tables *tables = file < 0 ? NULL : system_allocate(sizeof *tables);
    if (tables)
        tables->file = (const uint8_t *)file;
    followed = tables;
}

static bool is_there(const uint8_t *bytes, uint64_t size) {
    return stack_page_is_readable((uint64_t)bytes + size - 1);
}

static bool copy(const struct tables *tables, uint64_t offset, void *target, size_t size) {
    if (offset + size > MAPPED_SIZE || !is_there(tables->file + offset, size))
        return false;
    memcpy(target, tables->file + offset, size);
    return true;
}

static const struct piece *find(const struct tables *tables, uint64_t address) {
    const struct piece *piece = tables->buckets[address / GRANULE % BUCKET_COUNT];
    while (piece && address - piece->start >= piece->size)
        piece = piece->next;
    return piece;
}

static void add(struct tables *tables, uint64_t start, uint64_t size, struct table table) {
    for (uint64_t granule = start / GRANULE;
         size - 1 < MAX_CODE_SIZE && granule <= (start + size - 1) / GRANULE &&
         tables->piece_count < MAX_PIECES;
         granule++) {
        struct piece *piece = &tables->pieces[tables->piece_count++];
        *piece = (struct piece){tables->buckets[granule % BUCKET_COUNT], start, size, table};
        tables->buckets[granule % BUCKET_COUNT] = piece;
    }
}

// False if the record's fields are not written yet.
static bool read_record(struct tables *tables, struct jitdump_record record, uint64_t body) {
    struct jitdump_load load;
    struct jitdump_move move;
    struct jitdump_unwind unwind;
    if (record.type == JITDUMP_LOAD) {
        if (!copy(tables, body, &load, sizeof load) || !load.address)
            return false;
        add(tables, load.address, load.size, tables->coming);
        tables->coming = (struct table){0};
        tables->load_count++;
    } else if (record.type == JITDUMP_MOVE) {
        if (!copy(tables, body, &move, sizeof move) || !move.address)
            return false;
        const struct piece *old = find(tables, move.old_address);
        add(tables, move.address, move.size, old ? old->table : (struct table){0});
    } else if (record.type == JITDUMP_UNWIND) {
        if (!copy(tables, body, &unwind, sizeof unwind) || !unwind.size)
            return false;
        if (unwind.header_size < unwind.size && unwind.size < record.size &&
            body + record.size < MAPPED_SIZE)
            tables->coming = (struct table){tables->file + body + sizeof unwind,
                                            unwind.size - unwind.header_size};
        tables->has_data = true;
    }
    return true;
}

static void catch_up(struct tables *tables) {
    struct jitdump_header header;
    struct jitdump_record record;
    if (!tables->offset && copy(tables, 0, &header, sizeof header) && header.magic == JITDUMP_MAGIC)
        tables->offset = header.size;
    while (tables->offset && copy(tables, tables->offset, &record, sizeof record) &&
           record.size >= sizeof record &&
           read_record(tables, record, tables->offset + sizeof record))
        tables->offset += record.size;
    if (!tables->has_data && tables->load_count >= LOADS_TO_WAIT)
        followed = NULL;
}

bool jit_tables_find_row(uint64_t address, struct cfi_row *row) {
    struct tables *tables = followed;
    if (!tables)
        return false;
    if (!atomic_flag_test_and_set(&tables->is_being_read)) {
        catch_up(tables);
        atomic_flag_clear(&tables->is_being_read);
    }
    const struct piece *piece = find(tables, address);
    if (!piece || !piece->table.size || !is_there(piece->table.data, piece->table.size))
        return false;
    struct cfi_table table = {.data = piece->table.data,
                              .size = piece->table.size,
                              .address = jitdump_table_address(piece->start, piece->size)};
    return cfi_find_row(&table, address, row);
}
