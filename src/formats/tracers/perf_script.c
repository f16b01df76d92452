// The text that `perf script` prints: for each sample a header, and then a line for each frame.
//
// Indentation does not tell the two apart. Without a call graph the header is indented, old
// versions do not indent frames, and "dd" is both a program and an address. So the first lines are
// surveyed for the fields that this file's headers have, and a line with fewer is not one.
#include "formats/scan.h"
#include "formats/tracers/perf_stack.h"
#include "formats/tracers/perf_survey.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

enum position {
    BETWEEN_SAMPLES,
    IN_SAMPLE,
    AFTER_GAP, // a blank line followed the header, so blank lines do not end this sample
    ORPHANED,  // the header could not be read, so neither can its frames
};

struct reader {
    struct import *import;
    enum perf_evidence evidence; // that this file's headers have
    enum position position;
    bool follows_blank;

    struct import_sample sample;
    uint32_t root;
    bool frame_is_in_header;
    struct perf_stack stack;

    struct map kind_by_hash, thread_by_hash, root_by_hash;
    struct map named_processes;
    uint64_t lost;

    // Under --compat, the script's one event takes in the samples in which it sees no event.
    uint32_t compat_kind;
    uint64_t compat_event, first_event; // hashes
    bool compat_mixes_events;
    bool compat_needs_blank; // the script sees this sample, but only a blank line makes it count
};

static uint64_t hash_of(struct slice text, uint64_t seed) {
    return XXH3_64bits_withSeed(text.text, text.length, seed);
}

static bool is_clock(struct slice event) {
    return scan_starts_with(event, "cpu-clock") || scan_starts_with(event, "task-clock");
}

static uint32_t find_kind(struct reader *reader, const struct perf_header *header) {
    uint64_t hash = hash_of(header->event, 0), known = map_get(&reader->kind_by_hash, hash);
    if (known)
        return (uint32_t)(known - 1);
    char *name = header->event.length
                     ? allocate_format(KIND_EVENT_PREFIX "%.*s", (int)header->event.length,
                                       header->event.text)
                     : allocate_copy("samples");
    bool is_time =
        header->period && is_clock(header->event) && !import_options(reader->import)->compat;
    uint32_t kind = import_kind(reader->import, slice_of(name),
                                is_time ? QUANTITY_NANOSECONDS : QUANTITY_COUNT);
    free(name);
    map_put(&reader->kind_by_hash, hash, kind + 1ULL);
    return kind;
}

static uint32_t find_context(struct reader *reader, const struct perf_header *header) {
    uint64_t hash = hash_of(header->name, map_pair(header->pid, header->tid));
    uint64_t known = map_get(&reader->thread_by_hash, hash);
    if (known)
        return (uint32_t)(known - 1);
    struct import_thread thread = {.pid = header->pid, .tid = header->tid, .name = header->name};
    // A process is called as its main thread is, or as any other until that is sampled.
    if (header->pid &&
        (header->pid == header->tid || !map_get(&reader->named_processes, header->pid))) {
        thread.process_name = header->name;
        map_put(&reader->named_processes, header->pid, true);
    }
    uint32_t context = import_thread(reader->import, &thread);
    map_put(&reader->thread_by_hash, hash, context + 1ULL);
    return context;
}

static uint32_t find_root(struct reader *reader, struct slice name) {
    if (!name.length)
        return 0;
    return import_stack(reader->import, 0, import_named_frame(reader->import, name, FRAME_PROCESS));
}

static uint32_t find_compat_root(struct reader *reader, const struct compat_header *header) {
    uint64_t hash = hash_of(header->name, hash_of(header->pid, hash_of(header->tid, 0)));
    uint32_t root = (uint32_t)map_get(&reader->root_by_hash, hash);
    if (root || !header->name.length)
        return root;
    location_array locations = {0};
    compat_perf_root(reader->import, header, &locations);
    ARRAY_EACH (location, locations)
        root = import_stack(reader->import, root, *location);
    free(locations.items);
    if (root)
        map_put(&reader->root_by_hash, hash, root);
    return root;
}

static void choose_compat_kind(struct reader *reader, const struct perf_header *header,
                               bool event_is_seen) {
    uint64_t event = hash_of(header->event, 0);
    if (!reader->first_event) {
        reader->first_event = event;
        reader->compat_kind = find_kind(reader, header);
    }
    if (event_is_seen && !reader->compat_event)
        reader->compat_event = event;
    bool is_taken_in = !event_is_seen || event == reader->compat_event;
    reader->sample.kind = is_taken_in ? reader->compat_kind : find_kind(reader, header);
    reader->compat_mixes_events |= is_taken_in && event != reader->first_event;
}

static void start_compat_sample(struct reader *reader, struct slice line,
                                const struct perf_header *header) {
    struct compat_header seen;
    char pid[16] = "?", tid[16];
    reader->compat_needs_blank = compat_parse_header(line, &seen);
    // Where the script does not see the header at all, its rules apply to the true fields.
    if (!reader->compat_needs_blank) {
        if (header->pid)
            snprintf(pid, sizeof pid, "%" PRIu32, header->pid);
        snprintf(tid, sizeof tid, "%" PRIu32, header->tid);
        seen = (struct compat_header){
            .name = header->name, .pid = slice_of(pid), .tid = slice_of(tid)};
        if (!scan_trim(header->rest).length || perf_header_frame(header).length) {
            seen.event = header->event;
            seen.period = header->period;
        }
    }
    choose_compat_kind(reader, header, seen.event.length);
    reader->sample.weight.digits = seen.period ? seen.period : 1;
    reader->root = find_compat_root(reader, &seen);
    reader->stack.is_java = scan_starts_with(seen.name, "java");
}

static void finish_sample(struct reader *reader) {
    if (reader->position == IN_SAMPLE || reader->position == AFTER_GAP) {
        uint32_t stack = perf_stack_finish(&reader->stack, reader->root);
        reader->sample.stack = stack ? stack : find_root(reader, slice_of(MARKER_UNKNOWN));
        import_sample(reader->import, &reader->sample);
    }
    reader->position = BETWEEN_SAMPLES;
    reader->frame_is_in_header = false;
}

static void start_sample(struct reader *reader, struct slice line,
                         const struct perf_header *header) {
    reader->position = IN_SAMPLE;
    reader->sample = (struct import_sample){.context = find_context(reader, header),
                                            .weight = {header->period ? header->period : 1, 0},
                                            .count = 1,
                                            .has_time = header->evidence == EVIDENCE_TIME,
                                            .time = header->time};
    if (import_options(reader->import)->compat) {
        start_compat_sample(reader, line, header);
    } else {
        reader->sample.kind = find_kind(reader, header);
        reader->root = find_root(reader, header->name);
    }
    struct slice frame = perf_header_frame(header);
    reader->frame_is_in_header = frame.length && perf_stack_add(&reader->stack, frame);
}

// The --show-*-events options print the kernel's other records among the samples.
static bool take_record(struct reader *reader, struct slice text) {
    struct slice type = scan_take_word(&text);
    uint64_t lost;
    if (scan_starts_with(type, "PERF_RECORD_LOST") && scan_number(scan_last_word(text), &lost))
        reader->lost = quantity_add(reader->lost, lost);
    return scan_starts_with(type, "PERF_RECORD_");
}

static void take_header(struct reader *reader, struct slice line,
                        const struct perf_header *header) {
    finish_sample(reader);
    if (!take_record(reader, header->rest))
        start_sample(reader, line, header);
}

static bool take_frame(struct reader *reader, struct slice line) {
    // With -F ip,sym the header is an empty line.
    if (reader->position == BETWEEN_SAMPLES && reader->evidence == EVIDENCE_NONE &&
        printed_frame_parse(line, &(struct printed_frame){0}))
        start_sample(reader, slice_of(""),
                     &(struct perf_header){.name = slice_of(""), .rest = slice_of("")});
    if (reader->position == BETWEEN_SAMPLES || reader->position == ORPHANED ||
        !perf_stack_add(&reader->stack, line))
        return false;
    // What looked like a frame in the header of a call graph was the address of data.
    if (reader->frame_is_in_header) {
        reader->stack.current.items[0] = reader->stack.current.items[1];
        reader->stack.current.count = 1;
        reader->frame_is_in_header = false;
    }
    return true;
}

static void take_blank(struct reader *reader) {
    if (reader->position == AFTER_GAP)
        return;
    if (reader->position == IN_SAMPLE && !reader->stack.current.count && reader->evidence)
        reader->position = AFTER_GAP;
    else if (reader->position != ORPHANED || !reader->evidence)
        finish_sample(reader);
}

static void take_comment(struct reader *reader, struct slice line) {
    if (scan_equals(scan_trim(scan_take_until(&line, ":")), "# cmdline"))
        import_set_command(reader->import, scan_trim(line));
}

// Registers, instruction bytes, branches and source code, which -F can ask for after the frames.
static bool is_trailer(struct slice text) {
    return scan_starts_with(text, "ABI:") || scan_starts_with(text, "ilen:") ||
           scan_starts_with(text, "insn:") ||
           (text.length > 1 && text.text[0] == '|' && isdigit((unsigned char)text.text[1])) ||
           (scan_starts_with(text, "0x") && scan_find(text, "/0x"));
}

// A frame such as "400577 RegExp: x (module)" has what looks like a thread and an event.
static bool is_sure_header(const struct reader *reader, const struct perf_header *header) {
    if (header->evidence == EVIDENCE_THREAD)
        return reader->evidence == EVIDENCE_THREAD;
    if (header->evidence != EVIDENCE_EVENT)
        return header->evidence == EVIDENCE_TIME;
    return !scan_trim(header->rest).length ||
           (reader->evidence != EVIDENCE_TIME && header->name.length &&
            (reader->position != IN_SAMPLE || reader->frame_is_in_header ||
             !reader->stack.current.count));
}

static bool is_comment(struct slice line, bool is_header) {
    return scan_starts_with(line, "#") && (!is_header || scan_starts_with(line, "# "));
}

// Returns whether it could be read.
static bool take_line(struct reader *reader, struct slice line) {
    bool is_tabbed = line.text[0] == '\t';
    if (scan_starts_with(line, "  ") && scan_indent(line) == 2 &&
        perf_stack_add_source(&reader->stack, line))
        return true;
    struct perf_header header;
    bool is_parsed = perf_header_parse(line, &header);
    bool in_call_graph = reader->stack.current.count && !reader->frame_is_in_header;
    if (is_tabbed && (in_call_graph || header.evidence != EVIDENCE_TIME) &&
        take_frame(reader, line))
        return true;
    bool is_header = is_parsed && is_sure_header(reader, &header);
    if (is_comment(line, is_header)) {
        take_comment(reader, line);
        return true;
    }
    if (!is_header && (is_trailer(scan_trim(line)) || take_record(reader, line))) {
        finish_sample(reader);
        return true;
    }
    // Where headers have no sure sign, only their place tells them from frames.
    if (is_parsed && !reader->evidence && !is_tabbed)
        is_header |= reader->position != IN_SAMPLE || reader->frame_is_in_header;
    if (is_header)
        take_header(reader, line, &header);
    else if (header.evidence == EVIDENCE_TIME || reader->frame_is_in_header)
        return false;
    return is_header || take_frame(reader, line);
}

static void read_line(struct reader *reader, struct slice line, uint64_t number) {
    bool follows_blank = reader->follows_blank;
    reader->follows_blank = scan_indent(line) == line.length;
    if (reader->follows_blank) {
        take_blank(reader);
    } else if (!take_line(reader, line)) {
        import_unreadable_line(reader->import, number, "a sample's header or one of its frames");
        // It may have been a header, whose frames must not join the sample before.
        if (follows_blank && line.text[0] != '\t' && reader->evidence) {
            finish_sample(reader);
            reader->position = ORPHANED;
        }
    }
}

static bool read_perf_script(struct import *import, struct input *input, struct error *error) {
    (void)error;
    struct reader reader = {.import = import,
                            .evidence = perf_survey_evidence(input_head(input)),
                            .stack.import = import};
    for (struct slice line; input_line(input, &line);) {
        if (reader.position == IN_SAMPLE && !reader.frame_is_in_header &&
            perf_stack_add_known(&reader.stack, line))
            continue;
        read_line(&reader, line, input_line_number(input));
    }
    if (reader.position == IN_SAMPLE && reader.compat_needs_blank)
        import_note(import, "the last sample has no blank line after it, and is left out as "
                            "stackcollapse-perf.pl leaves it out; without --compat it counts");
    else
        finish_sample(&reader);
    if (reader.lost)
        import_note(import, "perf lost %" PRIu64 " events while it recorded", reader.lost);
    if (reader.compat_mixes_events)
        import_note(import, "samples of different events are summed, as stackcollapse-perf.pl "
                            "does; without --compat they stay apart");
    perf_stack_clear(&reader.stack);
    map_clear(&reader.kind_by_hash);
    map_clear(&reader.thread_by_hash);
    map_clear(&reader.root_by_hash);
    map_clear(&reader.named_processes);
    return true;
}

const struct importer perf_script_importer = {"perf-script", "the output of perf script",
                                              perf_survey_recognises, read_perf_script};
