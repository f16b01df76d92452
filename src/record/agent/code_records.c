#include "record/agent/code_records.h"

#include "symbols/julia_sources.h"
#include "symbols/object.h"

#include <xxhash.h>

// A record's one or two texts, out of the target's reach. Free the first.
struct texts {
    char *first, *second;
};

static struct texts texts_of(const struct played_record *record) {
    size_t size = record->rest_count * sizeof *record->rest;
    char *copy = memcpy(allocate_zeroed(size + 2, 1), record->rest, size);
    return (struct texts){copy, copy + strlen(copy) + 1};
}

static uint64_t hash_of(const char *symbol) {
    return XXH3_64bits(symbol, strlen(symbol));
}

static struct modules *modules_of(const struct played_record *record) {
    return &record->process->recording->modules;
}

void code_play_sources(const struct played_record *record) {
    struct address_space *space = &record->process->code;
    struct texts texts = texts_of(record);
    char *folder = realpath(texts.first, NULL);
    if (folder)
        space->sources = modules_keep(modules_of(record), folder);
    ARRAY_EACH (range, space->ranges)
        if (range->module && range->module->is_nameable)
            range->module->sources = space->sources;
    free(folder);
    free(texts.first);
}

void code_play_symbol(const struct played_record *record) {
    struct texts texts = texts_of(record);
    map_put(&record->process->code.coming_names, hash_of(texts.first),
            (uint64_t)modules_keep(modules_of(record), texts.second));
    free(texts.first);
}

// After a lost piece the object stays too short, and is refused.
void code_play_bytes(const struct played_record *record) {
    struct address_space *space = &record->process->code;
    struct partial_object *object =
        map_get_pointer(&space->partial_objects, record->thread->row.tid);
    uint64_t offset = record->words[0], size = record->rest_count * sizeof *record->rest;
    if (!object) {
        object = allocate_zeroed(1, sizeof *object);
        map_put(&space->partial_objects, record->thread->row.tid, (uint64_t)object);
    }
    if (offset > object->bytes.count || offset > WIRE_MAX_CODE_OBJECT)
        return;
    ARRAY_RESERVE(object->bytes, offset + size);
    memcpy(object->bytes.items + offset, record->rest, size);
    object->bytes.count = offset + size;
}

struct loader {
    struct object_visitor visitor;
    struct address_space *space;
    struct module *module;
};

static void add_code(struct object_visitor *visitor, uint64_t start, uint64_t end) {
    struct loader *loader = (struct loader *)visitor;
    address_space_set(loader->space,
                      (struct code_range){.start = start, .end = end, .module = loader->module});
}

static void add_function(struct object_visitor *visitor, const char *symbol, uint64_t start) {
    struct loader *loader = (struct loader *)visitor;
    uint64_t name = map_remove(&loader->space->coming_names, hash_of(symbol));
    if (name)
        map_put(&loader->module->names, start, name);
}

void code_play_object(const struct played_record *record) {
    struct address_space *space = &record->process->code;
    struct partial_object *object =
        map_get_pointer(&space->partial_objects, record->thread->row.tid);
    uint64_t size = record->words[0];
    struct loader loader = {{add_code, add_function}, space, NULL};
    if (object && size && size <= object->bytes.count)
        loader.module = modules_add_object(modules_of(record), object->bytes.items, size,
                                           record->rest, record->rest_count);
    if (object)
        object->bytes.count = 0;
    if (!loader.module) {
        recording_note(record->process->recording, 0,
                       "some generated code has no names: its object was lost or damaged");
        return;
    }
    loader.module->sources = space->sources;
    object_visit(loader.module->image, &loader.visitor);
}

void code_play_nameable(const struct played_record *record) {
    struct address_space *space = &record->process->code;
    const struct code_range *range = address_space_find(space, record->words[0]);
    if (!range || !range->module)
        return;
    // The first is the runtime's own image: it is the largest, and is sure to run.
    if (!space->sources && !range->module->is_nameable)
        naming_prepare(modules_of(record)->naming, range->module, record->words[0] - range->bias);
    range->module->is_nameable = true;
    if (space->sources)
        range->module->sources = space->sources;
}

void code_play_answer(const struct played_record *record) {
    struct texts texts = texts_of(record);
    questions_answer(&record->process->code.questions, record->words[0], texts.first);
    free(texts.first);
}

void code_play_last_call(const struct played_record *record) {
    struct wire_questions *shared = &record->ring->slot->link->header->questions;
    questions_ask(&record->process->code.questions, shared);
    shared->last_calls++;
}

void code_play_frame(const struct played_record *record) {
    struct recording *recording = record->process->recording;
    struct address_space *space = &record->process->code;
    struct texts texts = texts_of(record);
    char *file = space->sources ? julia_source_path(space->sources, texts.second)
                                : allocate_copy(texts.second);
    struct trace_frame frame = {.line = (uint32_t)record->words[1], .type = FRAME_JIT};
    frame.function = trace_writer_string(recording->writer, texts.first);
    frame.file = trace_writer_string(recording->writer, file);
    frame.location = trace_writer_row(recording->writer, TABLE_LOCATIONS,
                                      &(struct trace_location){.address = record->words[2]});
    trace_writer_row(recording->writer, TABLE_FRAMES, &frame);
    naming_request_source(recording->modules.naming,
                          trace_writer_text(recording->writer, frame.file));
    map_put(&space->named_frames, record->words[0], frame.location);
    free(file);
    free(texts.first);
}
