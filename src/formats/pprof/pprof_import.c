// Reads pprof's protocol buffers. Each sample type becomes a kind.
#include "formats/importer.h"
#include "formats/pprof/pprof_limits.h"
#include "formats/pprof/pprof_tables.h"
#include "formats/scan.h"

#include <inttypes.h>

enum {
    // Past Linux's numbers, for a process or thread that has only a name.
    FIRST_INVENTED_ID = 1 << 22,
};

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_SIZED = 2,
};

// The format has no signature. But its fields are few, and any profile has a byte that no text has.
static bool recognises(struct slice head) {
    enum {
        LAST_SIZED_FIELD = 6,
        PERIOD_TYPE_FIELD = 11,
        COMMENTS_FIELD = 13,
        LAST_FIELD = 15
    };
    const uint8_t *start = (const uint8_t *)head.text;
    struct byte_reader reader = {start, start + head.length, false};
    bool is_binary = false;
    while (reader.next < reader.end && !reader.failed) {
        const uint8_t *first = reader.next++;
        unsigned field = *first >> 3, type = *first & 7;
        bool is_sized = field <= LAST_SIZED_FIELD || field == PERIOD_TYPE_FIELD ||
                        (field == COMMENTS_FIELD && type == WIRE_SIZED);
        if (!field || field > LAST_FIELD || type != (is_sized ? WIRE_SIZED : WIRE_VARINT))
            return false;
        if (is_sized)
            bytes_read_sized(&reader);
        else
            bytes_read_varint(&reader);
        for (; !reader.failed && first < reader.next; first++)
            is_binary |= *first < '\t';
    }
    return is_binary;
}

// A sample type.
struct column {
    struct slice name;
    enum quantity_unit unit;
    uint64_t factor;
    unsigned decimals;
    uint32_t kind;
    const struct column *counts; // the one that says how many samples or blocks a value stands for
    uint64_t negative_count;
};

struct pprof_reader {
    struct import *import;
    struct pprof_tables tables;
    struct column *columns;
    byte_array other_labels;
    bool has_samples;
};

static void choose_unit(struct column *column, struct slice name) {
    static const struct {
        const char *name;
        enum quantity_unit unit;
        uint64_t factor;
    } units[] = {
        {"nanoseconds", QUANTITY_NANOSECONDS, 1},
        {"ns", QUANTITY_NANOSECONDS, 1},
        {"microseconds", QUANTITY_NANOSECONDS, 1000},
        {"us", QUANTITY_NANOSECONDS, 1000},
        {"milliseconds", QUANTITY_NANOSECONDS, 1000000},
        {"ms", QUANTITY_NANOSECONDS, 1000000},
        {"seconds", QUANTITY_NANOSECONDS, 1000000000},
        {"s", QUANTITY_NANOSECONDS, 1000000000},
        {"bytes", QUANTITY_BYTES, 1},
        {"byte", QUANTITY_BYTES, 1},
        {"kilobytes", QUANTITY_BYTES, 1 << 10},
        {"megabytes", QUANTITY_BYTES, 1 << 20},
    };
    column->factor = 1;
    for (size_t row = 0; row < COUNT_OF(units); row++) {
        if (scan_equals(name, units[row].name)) {
            column->unit = units[row].unit;
            column->factor = units[row].factor;
        }
    }
    for (unsigned decimals = 1; decimals <= QUANTITY_MOST_DECIMALS; decimals++)
        if (scan_equals(name, pprof_unit_name(quantity_count_unit(decimals))))
            column->decimals = decimals;
}

// Two types of one name must not be summed, so the later one gets its position added.
static void add_kind(struct pprof_reader *reader, size_t index, struct map *taken) {
    struct column *column = &reader->columns[index];
    column->kind = import_kind(reader->import, column->name, column->unit);
    for (size_t number = index + 1; map_get(taken, column->kind); number++) {
        char *name =
            allocate_format("%.*s_%zu", (int)column->name.length, column->name.text, number);
        column->kind = import_kind(reader->import, slice_of(name), column->unit);
        free(name);
    }
    map_put(taken, column->kind, true);
}

static void read_types(struct pprof_reader *reader) {
    const Pprof__Profile *profile = reader->tables.profile;
    struct slice wanted = pprof_text(&reader->tables, profile->default_type_name);
    size_t chosen = profile->n_sample_types - 1;
    reader->columns = allocate_zeroed(profile->n_sample_types, sizeof *reader->columns);
    for (size_t index = 0; index < profile->n_sample_types; index++) {
        struct column *column = &reader->columns[index];
        column->name = pprof_text(&reader->tables, profile->sample_types[index]->name);
        choose_unit(column, pprof_text(&reader->tables, profile->sample_types[index]->unit));
        if (wanted.length &&
            import_string(reader->import, column->name) == import_string(reader->import, wanted))
            chosen = index;
        // By custom a count comes just before what it counts: alloc_objects, then alloc_space.
        if (index && column[-1].unit == QUANTITY_COUNT && !column[-1].decimals &&
            (column->unit != QUANTITY_COUNT || scan_equals(column[-1].name, "samples")))
            column->counts = &column[-1];
    }
    struct map taken = {0};
    add_kind(reader, chosen, &taken);
    import_set_default_kind(reader->import, reader->columns[chosen].kind);
    for (size_t index = 0; index < profile->n_sample_types; index++)
        if (index != chosen)
            add_kind(reader, index, &taken);
    map_clear(&taken);
}

struct labels {
    struct import_thread thread;
    struct slice unit, label;
    bool is_base;
};

// Some profilers write an id as text.
static uint32_t id_of(int64_t number, struct slice text) {
    struct import_weight parsed;
    if (text.length && import_parse_weight(text, &parsed) && !parsed.decimals)
        number = (int64_t)parsed.digits;
    return number > 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

static void add_other_label(byte_array *all, struct slice key, struct slice text) {
    if (all->count)
        bytes_append(all, ",", 1);
    bytes_append(all, key.text, key.length);
    bytes_append(all, "=", 1);
    bytes_append(all, text.text, text.length);
}

// A program's own labels, such as Go's pprof.Do sets, together name a unit. Other numbers, such as
// the size of a block, are details of a sample and not groups of them.
static struct labels read_labels(struct pprof_reader *reader, const Pprof__Sample *sample) {
    struct labels labels = {0};
    reader->other_labels.count = 0;
    for (size_t index = 0; index < sample->n_labels; index++) {
        const Pprof__Label *label = sample->labels[index];
        struct slice key = pprof_text(&reader->tables, label->key);
        struct slice text = pprof_text(&reader->tables, label->text);
        if (scan_equals(key, PPROF_PROCESS) || scan_equals(key, "comm"))
            labels.thread.process_name = text;
        else if (scan_equals(key, PPROF_PID) || scan_equals(key, "process_id"))
            labels.thread.pid = id_of(label->number, text);
        else if (scan_equals(key, PPROF_THREAD) || scan_equals(key, "thread_name") ||
                 scan_equals(key, "thread name"))
            labels.thread.name = text;
        else if (scan_equals(key, PPROF_TID) || scan_equals(key, "thread_id") ||
                 scan_equals(key, "thread id"))
            labels.thread.tid = id_of(label->number, text);
        else if (scan_equals(key, PPROF_UNIT))
            labels.unit = text;
        else if (scan_equals(key, PPROF_LABEL))
            labels.label = text;
        else if (scan_equals(key, "pprof::base"))
            labels.is_base = scan_equals(text, "true");
        else if (text.length)
            add_other_label(&reader->other_labels, key, text);
    }
    if (!labels.unit.length)
        labels.unit =
            (struct slice){(const char *)reader->other_labels.items, reader->other_labels.count};
    return labels;
}

static uint32_t context_of(struct import *import, struct labels labels) {
    struct import_thread *thread = &labels.thread;
    if (!thread->pid && thread->process_name.length)
        thread->pid = FIRST_INVENTED_ID + import_string(import, thread->process_name);
    if (!thread->tid && thread->name.length)
        thread->tid = FIRST_INVENTED_ID + import_string(import, thread->name);
    uint32_t context = thread->pid || thread->tid ? import_thread(import, thread) : 0;
    return labels.unit.length ? import_unit(import, context, labels.unit) : context;
}

// `pprof -diff_base` keeps the base's samples, with their sign reversed.
static bool take_value(int64_t value, bool is_base, uint64_t *size) {
    bool is_taken = is_base ? value <= 0 : value >= 0;
    *size = !is_taken ? 0 : is_base ? -(uint64_t)value : (uint64_t)value;
    return is_taken;
}

static bool read_sample(struct pprof_reader *reader, const Pprof__Sample *sample,
                        struct error *error) {
    size_t type_count = reader->tables.profile->n_sample_types;
    if (sample->n_values != type_count)
        return error_set(error, "a sample has %zu values, for %zu sample types", sample->n_values,
                         type_count);
    struct labels labels = read_labels(reader, sample);
    struct import_sample row = {.context = context_of(reader->import, labels),
                                .label = import_string(reader->import, labels.label),
                                .is_base = labels.is_base};
    row.stack = pprof_stack(&reader->tables, sample, labels.thread.process_name);
    for (size_t index = 0; index < type_count; index++) {
        struct column *column = &reader->columns[index];
        row.kind = column->kind;
        row.weight.decimals = column->decimals;
        row.count = 0;
        if (!take_value(sample->values[index], row.is_base, &row.weight.digits)) {
            column->negative_count++;
            continue;
        }
        if (__builtin_mul_overflow(row.weight.digits, column->factor, &row.weight.digits))
            return error_set(error, "the value %" PRId64 " is too large", sample->values[index]);
        if (column->counts)
            take_value(sample->values[column->counts - reader->columns], row.is_base, &row.count);
        if (row.weight.digits || row.count) {
            import_sample(reader->import, &row);
            reader->has_samples = true;
        }
    }
    return true;
}

static bool report_negatives(struct pprof_reader *reader, struct error *error) {
    for (size_t index = 0; index < reader->tables.profile->n_sample_types; index++) {
        const struct column *column = &reader->columns[index];
        uint64_t count = column->negative_count;
        if (count && !reader->has_samples)
            return error_set(error, "it has only negative values, as a difference may; give wick "
                                    "the two profiles, with --diff");
        if (count)
            import_note_on(
                reader->import, import_kind_name(reader->import, column->kind),
                "%s negative value%s of %.*s %s left out, so only growth is shown; to see "
                "both ways, give wick the two profiles, with --diff",
                quantity_format(count, QUANTITY_COUNT).text, count == 1 ? "" : "s",
                (int)column->name.length, column->name.text, count == 1 ? "is" : "are");
    }
    return true;
}

static void read_comments(struct pprof_reader *reader) {
    const Pprof__Profile *profile = reader->tables.profile;
    size_t prefix = strlen(PPROF_NOTE);
    for (size_t index = 0; index < profile->n_comments; index++) {
        struct slice text = pprof_text(&reader->tables, profile->comments[index]);
        if (text.length > prefix && scan_starts_with(text, PPROF_NOTE))
            import_note(reader->import, "%.*s", (int)(text.length - prefix), text.text + prefix);
        else if (index == 0)
            import_set_command(reader->import, text);
    }
}

static bool read_profile(struct pprof_reader *reader, struct error *error) {
    const Pprof__Profile *profile = reader->tables.profile;
    if (!profile->n_sample_types)
        return error_set(error, "it has no sample types");
    if (!pprof_check_limits(&reader->tables, error))
        return false;
    read_types(reader);
    read_comments(reader);
    for (size_t index = 0; index < profile->n_samples && !reader->tables.missing; index++)
        if (!read_sample(reader, profile->samples[index], error))
            return false;
    return pprof_tables_check(&reader->tables, error) && report_negatives(reader, error);
}

static bool read_pprof(struct import *import, struct input *input, struct error *error) {
    Pprof__Profile *profile = pprof_unpack(input, error);
    if (!profile)
        return false;
    struct pprof_reader reader = {.import = import, .tables = pprof_tables_make(import, profile)};
    bool is_read = read_profile(&reader, error);
    pprof_tables_clear(&reader.tables);
    free(reader.columns);
    free(reader.other_labels.items);
    pprof__profile__free_unpacked(profile, NULL);
    return is_read;
}

const struct importer pprof_importer = {"pprof", "a pprof profile", recognises, read_pprof};
