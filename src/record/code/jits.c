#include "record/code/jits.h"

#include "record/agent/link.h"
#include "record/code/jit_search.h"
#include "symbols/jit_file.h"
#include "symbols/jit_function.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

enum {
    MILLISECOND = 1000 * 1000,
    SEARCH_INTERVAL = 100 * MILLISECOND,
    SETTLE_INTERVAL = 500 * MILLISECOND,
    // Behind a buffered jitdump an address may change its meaning before the first is known. So an
    // unlisted address gets a new location this often, while there are few.
    UNLISTED_LIFE = 50 * MILLISECOND,
    FEW_UNLISTED = 1 << 16,
    MAX_UNLISTED = 1 << 20,
    MAX_FILES = 16,
    MAX_COPIES = 64,
    MAX_ANCESTORS = 8,
};

struct unlisted {
    uint64_t address, first_time, last_time;
    uint32_t location;
};

struct jits {
    struct recording *recording;
    struct process *process; // NULL once it has ended
    unsigned users;          // the process, and its forked children
    struct jits *parent;
    uint64_t fork_time;
    unsigned ancestors;

    struct jit_search search;
    ARRAY(struct jit_file) files;
    struct jit_code code;
    bool has_jitdump;
    uint64_t round, next_search, next_settling;
    size_t replacements; // that time has passed

    struct code_range copies[MAX_COPIES]; // the latest
    size_t copies_added;

    ARRAY(struct unlisted) unlisted;
    struct map unlisted_by_address; // one more than the index of the latest
};

struct jits *jits_create(struct process *process) {
    struct jits *jits = allocate_zeroed(1, sizeof *jits);
    *jits = (struct jits){.recording = process->recording, .process = process, .users = 1};
    uint64_t age = record_clock_now(&jits->recording->clock);
    jits->search = (struct jit_search){.pid = process->row.pid,
                                       .started = time(NULL) - (time_t)(age / MILLISECOND / 1000)};
    return jits;
}

void jits_add_file(struct jits *jits, int descriptor, enum wire_jit_format format) {
    struct stat status;
    bool is_wanted =
        fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && jits->files.count < MAX_FILES;
    ARRAY_EACH (file, jits->files)
        is_wanted = is_wanted && (file->device != status.st_dev || file->inode != status.st_ino);
    if (!is_wanted) {
        close(descriptor);
        return;
    }
    ARRAY_PUSH(jits->files, {.descriptor = descriptor,
                             .format = format,
                             .device = status.st_dev,
                             .inode = status.st_ino});
    jits->has_jitdump |= format == WIRE_JITDUMP;
    jits->round = 0;
}

static void add_found_file(void *jits, int descriptor, enum wire_jit_format format) {
    jits_add_file(jits, descriptor, format);
}

void jits_notice_mapping(struct jits *jits, const char *path) {
    jit_search_try(&jits->search, jits->recording, path, add_found_file, jits);
}

static void search(struct jits *jits) {
    uint64_t now = record_clock_now(&jits->recording->clock);
    if (now < jits->next_search || !jits->process)
        return;
    jit_search_run(&jits->search, jits->recording, add_found_file, jits);
    jits->next_search = now + SEARCH_INTERVAL;
}

// Once in a round is enough: all that it merges happened before it began.
static void read_files(struct jits *jits) {
    const struct record_clock *clock = &jits->recording->clock;
    if (jits->round == jits->recording->round)
        return;
    if (jits->process && jits->process->link)
        link_hand_over_jit_files(jits->process->link);
    jits->round = jits->recording->round;
    struct jit_clock times = {clock->start.monotonic, clock->start.stamp,
                              clock->uses_tsc ? clock->nanoseconds_per_stamp : 0,
                              record_clock_now(clock)};
    // Jitdumps come first, since a perf map only fills their gaps.
    for (int format = WIRE_JITDUMP; format >= WIRE_PERF_MAP; format--)
        ARRAY_EACH (file, jits->files)
            if ((int)file->format == format)
                jit_file_read(file, &jits->code, &times);
}

struct found_code {
    struct jit_placement *placement; // or NULL
    struct jit_function *function;
};

static struct found_code find(struct jits *jits, uint64_t address, uint64_t time) {
    for (; jits; time = jits->fork_time, jits = jits->parent) {
        search(jits);
        read_files(jits);
        struct jit_placement *placement = jit_code_find(&jits->code, address, time);
        if (placement)
            return (struct found_code){placement, &jits->code.functions.items[placement->function]};
    }
    return (struct found_code){0};
}

static uint32_t add_location(struct jits *jits, uint64_t address) {
    struct modules *modules = &jits->recording->modules;
    struct trace_location row = {
        jits->files.count || jits->parent ? modules_listed_row(modules) : 0, address};
    return trace_writer_row(modules->writer, TABLE_LOCATIONS, &row);
}

// A jitdump has the code itself, and for a perf map it is read from the process.
static void take_code(struct jits *jits, struct found_code found, uint64_t time) {
    struct kept_function *kept = found.placement->kept;
    struct jit_function *function = found.function;
    const uint8_t *bytes = function->machine_code.size == kept->size
                               ? jit_part_read(function, &function->machine_code)
                               : NULL;
    if (bytes)
        function_code_add_range(&kept->request.code, kept->start, bytes, kept->size);
    else if (!kept_code_read_process(jits->process, kept))
        return;
    jit_function_describe(function, kept->start, &kept->request.code);
    kept_function_name_targets(kept, jits->process, time);
}

static void keep_location(struct jits *jits, uint32_t location, struct jit_placement *placement) {
    struct kept_code *kept = &jits->recording->kept_code;
    if (!placement->kept)
        placement->kept =
            kept_code_add_generated(kept, placement->start, placement->end - placement->start);
    kept_code_add_location(kept, placement->kept, location);
}

static void name_location(struct jits *jits, uint32_t location, struct found_code found,
                          uint64_t address) {
    struct trace_writer *writer = jits->recording->writer;
    struct arena texts = {0};
    jit_frames frames = {0};
    if (found.placement)
        jit_function_name(found.function, address - found.placement->start, &texts, &frames);
    else
        ARRAY_PUSH(frames, {MARKER_UNKNOWN, "", 0, FRAME_MARKER});
    ARRAY_EACH (frame, frames) {
        struct trace_frame row = {.location = location, .line = frame->line, .type = frame->type};
        row.function = trace_writer_string(writer, frame->function);
        row.file = trace_writer_string(writer, frame->file);
        trace_writer_row(writer, TABLE_FRAMES, &row);
        if (*frame->file == '/')
            naming_request_source(jits->recording->modules.naming,
                                  trace_writer_text(writer, row.file));
    }
    free(frames.items);
    arena_clear(&texts);
    if (found.placement && jits->recording->cpu_kind)
        keep_location(jits, location, found.placement);
}

// Names the unlisted addresses that are listed by now; at the end, all of them.
static void settle(struct jits *jits, bool is_final) {
    size_t kept = 0;
    map_clear(&jits->unlisted_by_address);
    ARRAY_EACH (entry, jits->unlisted) {
        struct found_code found = find(jits, entry->address, entry->first_time);
        if (found.placement || is_final) {
            name_location(jits, entry->location, found, entry->address);
            if (found.placement && found.placement->kept &&
                kept_code_wants(&jits->recording->kept_code, found.placement->kept))
                take_code(jits, found, entry->first_time);
            jits->code.was_late |=
                found.placement != find(jits, entry->address, entry->last_time).placement;
        } else {
            jits->unlisted.items[kept++] = *entry;
            map_put(&jits->unlisted_by_address, entry->address, kept);
        }
    }
    jits->unlisted.count = kept;
}

static uint32_t unlisted_location(struct jits *jits, uint64_t address, uint64_t time) {
    size_t number = map_get(&jits->unlisted_by_address, address);
    struct unlisted *entry = number ? &jits->unlisted.items[number - 1] : NULL;
    if (entry && (!jits->has_jitdump || time - entry->first_time < UNLISTED_LIFE ||
                  jits->unlisted.count >= FEW_UNLISTED)) {
        entry->last_time = time;
        return entry->location;
    }
    if (jits->unlisted.count >= MAX_UNLISTED)
        return jits->recording->markers[MARK_UNKNOWN];
    uint32_t location = add_location(jits, address);
    ARRAY_PUSH(jits->unlisted, {address, time, time, location});
    map_put(&jits->unlisted_by_address, address, jits->unlisted.count);
    return location;
}

void jits_add_copy(struct jits *jits, const struct code_range *copy) {
    jits->copies[jits->copies_added++ % MAX_COPIES] = *copy;
}

static const struct code_range *find_copy(const struct jits *jits, uint64_t address) {
    for (size_t age = 1; age <= jits->copies_added && age <= MAX_COPIES; age++) {
        const struct code_range *copy = &jits->copies[(jits->copies_added - age) % MAX_COPIES];
        if (address >= copy->start && address < copy->end)
            return copy;
    }
    return NULL;
}

uint32_t jits_location(struct jits *jits, uint64_t address) {
    uint64_t time = jits->process->unit.end;
    if (time >= jits->next_settling && jits->files.count) {
        settle(jits, false);
        jits->next_settling = time + SETTLE_INTERVAL;
    }
    struct found_code found = find(jits, address, time);
    const struct code_range *copy = found.placement ? NULL : find_copy(jits, address);
    if (copy)
        return modules_location(&jits->recording->modules, copy->module, address - copy->bias);
    if (!found.placement)
        return unlisted_location(jits, address, time);
    uint32_t location = (uint32_t)map_get(&found.placement->locations, address);
    if (!location) {
        location = add_location(jits, address);
        name_location(jits, location, found, address);
        map_put(&found.placement->locations, address, location);
    }
    return location;
}

void jits_take_code(struct jits *jits, uint64_t address) {
    struct found_code found = find(jits, address, jits->process->unit.end);
    if (found.placement && found.placement->kept)
        take_code(jits, found, jits->process->unit.end);
}

// The latest that the files, as far as they have been read, put anywhere in the range.
static struct found_code find_newest(struct jits *jits, uint64_t start, uint64_t size) {
    for (; jits; jits = jits->parent) {
        const struct jit_placement *newest = jit_code_overlap(&jits->code, start, size);
        if (newest)
            return (struct found_code){(struct jit_placement *)newest,
                                       &jits->code.functions.items[newest->function]};
    }
    return (struct found_code){0};
}

bool jits_is_newest(struct jits *jits, const struct kept_function *function) {
    read_files(jits);
    struct found_code found = find_newest(jits, function->start, function->size);
    return found.placement && found.placement->kept == function;
}

// Code that came after the caller's time may have replaced what it called, so that gets no name.
void jits_name_target(struct jits *jits, uint64_t target, uint64_t time,
                      struct function_code *code) {
    struct found_code found = find_newest(jits, target, 1);
    if (!found.placement || !found.placement->function || found.placement->start != target ||
        (found.placement->has_replaced && found.placement->time > time))
        return;
    struct arena texts = {0};
    jit_frames frames = {0};
    jit_function_name(found.function, 0, &texts, &frames);
    function_code_add_target(code, target, frames.items->function);
    free(frames.items);
    arena_clear(&texts);
}

bool jits_find_row(struct jits *jits, uint64_t address, struct cfi_row *row) {
    struct found_code found = find(jits, address, jits->process->unit.end);
    return found.placement &&
           jit_function_find_row(found.function, address - found.placement->start, row);
}

uint64_t jits_version(struct jits *jits) {
    if (!jits->files.count)
        return 0;
    read_files(jits);
    while (jits->replacements < jits->code.replacements.count &&
           jits->code.replacements.items[jits->replacements] <= jits->process->unit.end)
        jits->replacements++;
    return jits->replacements;
}

uint64_t jits_next_replacement(const struct jits *jits) {
    return jits->replacements < jits->code.replacements.count
               ? jits->code.replacements.items[jits->replacements]
               : UINT64_MAX;
}

void jits_inherit(struct jits *child, struct jits *parent) {
    read_files(parent);
    uint64_t time = child->process->unit.start;
    if (!parent->files.count) {
        time = parent->fork_time;
        parent = parent->parent;
    }
    // A process names its own parent, and must not make a circle that way.
    if (child->parent || child->users > 1 || !parent || parent == child ||
        parent->ancestors >= MAX_ANCESTORS)
        return;
    child->parent = parent;
    child->fork_time = time;
    child->ancestors = parent->ancestors + 1;
    parent->users++;
}

static void note_faults(struct jits *jits) {
    struct recording *recording = jits->recording;
    const char *program = trace_writer_text(recording->writer, jits->process->row.name);
    ARRAY_EACH (file, jits->files) {
        const char *format = file->format == WIRE_JITDUMP ? "jitdump" : "perf map";
        if (file->fault)
            recording_note(
                recording, 0,
                "generated code may have no names: the %s of %s was read only up to byte %" PRIu64
                ", since %s",
                format, program, file->offset, file->fault);
        if (file->bad_entries)
            recording_note(
                recording, 0,
                "generated code may have no names: the %s of %s has %" PRIu64 " damaged %s", format,
                program, file->bad_entries, file->bad_entries == 1 ? "entry" : "entries");
        if (file->has_guessed_times)
            recording_note(recording, 0,
                           "generated code may have the name of what ran there just before or "
                           "after: the %s of %s does not say when code was replaced",
                           format, program);
    }
    if (jits->code.was_late)
        recording_note(recording, 0,
                       "some generated code has the name of what ran there before: %s reported the "
                       "replacement late",
                       program);
    if (jits->code.is_full)
        recording_note(
            recording, 0,
            "generated code may have no names, or old ones: %s listed more than wick keeps",
            program);
}

static void drop_user(struct jits *jits) {
    for (struct jits *parent; jits && !--jits->users; jits = parent) {
        parent = jits->parent;
        ARRAY_EACH (file, jits->files)
            close(file->descriptor);
        free(jits->files.items);
        jit_code_clear(&jits->code);
        free(jits->unlisted.items);
        map_clear(&jits->unlisted_by_address);
        free(jits);
    }
}

void jits_release(struct jits *jits) {
    jits->round = jits->next_search = 0;
    // Without a look at any of its code, nothing can be wrong.
    if (jits->unlisted.count || jits->next_settling) {
        search(jits);
        read_files(jits);
        settle(jits, true);
        note_faults(jits);
    }
    kept_code_end_process(jits->process);
    jits->process = NULL;
    drop_user(jits);
}

struct capability jits_capability(void) {
    if (access("/tmp", W_OK | X_OK) != 0)
        return capability_found(
            "other JITs", CAPABILITY_LIMITED, "make /tmp writable",
            "Java and Python 3.12 and later, but not Node or perf maps: /tmp: %m");
    return capability_found(
        "other JITs", CAPABILITY_AVAILABLE, NULL,
        "perf maps and jitdump; options are set for Node, Java and Python 3.12 and later");
}
