// Only names and places are read here. Of the bulky parts a function keeps the position.
#include "wire/jitdump.h"
#include "symbols/jit_file.h"

#include <elf.h>

enum {
    // As much of a record as is ever looked at.
    RECORD_HEAD = sizeof(struct jitdump_record) + sizeof(struct jitdump_load) + JIT_MAX_NAME,
};

// A record may be newer than the clock's reading, but one that is this far ahead has another clock.
static const uint64_t MAX_LEAD_NS = 60ULL * 1000 * 1000 * 1000;

struct entry {
    const struct jit_reading *reading;
    struct jitdump_record header;
    const char *body;
    uint64_t offset;   // of the body, in the file
    uint32_t size;     // of the body
    size_t size_shown; // how much of it `body` has
};

static bool read_fields(const struct entry *entry, void *fields, size_t size) {
    if (entry->size_shown < size)
        return false;
    memcpy(fields, entry->body, size);
    return true;
}

static struct jit_part part_from(const struct entry *entry, size_t skipped) {
    return (struct jit_part){.offset = entry->offset + skipped,
                             .size = entry->size - (uint32_t)skipped};
}

static bool place(const struct entry *entry, uint64_t start, uint64_t size, uint32_t function) {
    const struct jit_reading *reading = entry->reading;
    const struct jit_clock *clock = reading->clock;
    bool is_tsc = reading->file->has_tsc_times;
    uint64_t origin = is_tsc ? clock->tsc_origin : clock->monotonic_origin;
    double time = entry->header.time > origin ? (double)(entry->header.time - origin) : 0;
    time *= is_tsc ? clock->nanoseconds_per_tick : 1;
    bool is_timed = entry->header.time && time < (double)(clock->now + MAX_LEAD_NS) &&
                    !(is_tsc && clock->nanoseconds_per_tick == 0);
    return jit_code_place(reading->code, start, size, function,
                          is_timed ? (uint64_t)time : jit_reading_guess_time(reading, start, size));
}

static bool read_load(const struct entry *entry) {
    struct jit_file *file = entry->reading->file;
    struct jit_function function = file->coming;
    file->coming = (struct jit_function){0};
    struct jitdump_load load;
    if (!read_fields(entry, &load, sizeof load))
        return false;
    function.name = entry->body + sizeof load;
    function.size = load.size;
    function.descriptor = file->descriptor;
    if (file->coming_address != load.address)
        function.lines.size = 0;
    size_t length = strnlen(function.name, entry->size_shown - sizeof load);
    if (sizeof load + length == entry->size)
        return false;
    if (length < JIT_MAX_NAME && load.size <= entry->size - sizeof load - length - 1)
        function.machine_code = (struct jit_part){
            .offset = entry->offset + sizeof load + length + 1, .size = (uint32_t)load.size};
    return !load.size || place(entry, load.address, load.size,
                               jit_code_add(entry->reading->code, function, length));
}

// Takes away the code that starts at the address, and returns its function or zero.
static uint32_t remove_code(const struct entry *entry, uint64_t start) {
    const struct jit_placement *found = jit_code_overlap(entry->reading->code, start, 1);
    uint32_t function = found && found->start == start ? found->function : 0;
    if (function)
        place(entry, start, found->end - start, 0);
    return function;
}

static bool read_move(const struct entry *entry) {
    struct jitdump_move move;
    uint32_t function =
        read_fields(entry, &move, sizeof move) ? remove_code(entry, move.old_address) : 0;
    return function && place(entry, move.address, move.size, function);
}

static bool read_unload(const struct entry *entry) {
    uint64_t address;
    if (!read_fields(entry, &address, sizeof address))
        return false;
    remove_code(entry, address);
    return true;
}

static bool read_lines(const struct entry *entry) {
    struct jitdump_lines lines;
    if (!read_fields(entry, &lines, sizeof lines))
        return false;
    entry->reading->file->coming.lines = part_from(entry, 0);
    entry->reading->file->coming_address = lines.address;
    return true;
}

static bool read_unwind(const struct entry *entry) {
    struct jitdump_unwind unwind;
    if (!read_fields(entry, &unwind, sizeof unwind) || unwind.size > entry->size - sizeof unwind ||
        unwind.header_size > unwind.size)
        return false;
    struct jit_part *table = &entry->reading->file->coming.unwind_table;
    *table = part_from(entry, sizeof unwind);
    table->size = (uint32_t)(unwind.size - unwind.header_size);
    return true;
}

static bool read_entry(const struct entry *entry) {
    switch (entry->header.type) {
    case JITDUMP_LOAD:
        return read_load(entry);
    case JITDUMP_MOVE:
        return read_move(entry);
    case JITDUMP_LINES:
        return read_lines(entry);
    case JITDUMP_UNWIND:
        return read_unwind(entry);
    case JITDUMP_UNLOAD:
        return read_unload(entry);
    case JITDUMP_INLINING:
        entry->reading->file->coming.inlining = part_from(entry, 0);
        return true;
    default:
        return true;
    }
}

static uint64_t read_header(const struct jit_reading *reading) {
    struct jit_file *file = reading->file;
    struct jitdump_header header;
    if (reading->size < sizeof header)
        return 0;
    memcpy(&header, reading->bytes, sizeof header);
    if (header.magic != JITDUMP_MAGIC || header.size < sizeof header || header.size > RECORD_HEAD)
        file->fault = "it does not start as a jitdump does";
    else if (header.machine != EM_X86_64)
        file->fault = "it is not for x86-64";
    file->has_tsc_times = header.flags & JITDUMP_HAS_TSC_TIMES;
    return file->fault || header.size > reading->file_size ? 0 : header.size;
}

uint64_t jitdump_read(const struct jit_reading *reading) {
    struct jit_file *file = reading->file;
    if (!file->offset)
        return read_header(reading);
    uint64_t taken = 0;
    for (struct entry entry = {.reading = reading}; taken + sizeof entry.header <= reading->size;
         taken += entry.header.size) {
        memcpy(&entry.header, reading->bytes + taken, sizeof entry.header);
        uint32_t size = entry.header.size, head = size < RECORD_HEAD ? size : RECORD_HEAD;
        // A writer that maps the file has zeros ahead of it.
        if (size ? size < sizeof entry.header || size > JITDUMP_MAX_RECORD
                 : entry.header.type || entry.header.time)
            file->fault = "a record has an impossible size";
        if (file->fault || !size || file->offset + taken + size > reading->file_size ||
            taken + head > reading->size)
            break;
        entry.body = reading->bytes + taken + sizeof entry.header;
        entry.offset = file->offset + taken + sizeof entry.header;
        entry.size = size - sizeof entry.header;
        entry.size_shown = head - sizeof entry.header;
        file->bad_entries += !read_entry(&entry);
    }
    return taken;
}
