#include "formats/pprof/pprof_limits.h"

enum {
    LARGEST_PROFILE = 256 << 20, // the whole of it is unpacked at once
    LARGEST_UNPACKED = 1 << 30,
    BLOCK_OVERHEAD = 16, // malloc's
    MOST_INLINED_FRAMES = 1024,
    MOST_FRAMES = IMPORT_MOST_STACKS, // in all samples together
};

#define MOST_TEXT (UINT64_C(4) << 30) // counted at each use

static void *allocate_within(void *total, size_t size) {
    uint64_t *used = total;
    *used = quantity_add(*used, quantity_add(size, BLOCK_OVERHEAD));
    return *used <= LARGEST_UNPACKED ? malloc(size) : NULL;
}

static void release(void *total, void *block) {
    (void)total;
    free(block);
}

static bool check(uint64_t amount, uint64_t limit, enum quantity_unit unit, const char *subject,
                  const char *what, struct error *error) {
    return amount <= limit || error_set(error, "%s more than %s %s, which is the limit", subject,
                                        quantity_format(limit, unit).text, what);
}

Pprof__Profile *pprof_unpack(struct input *input, struct error *error) {
    struct slice bytes;
    if (!input_rest(input, LARGEST_PROFILE, &bytes, error))
        return NULL;
    uint64_t used = 0;
    Pprof__Profile *profile =
        pprof__profile__unpack(&(ProtobufCAllocator){allocate_within, release, &used}, bytes.length,
                               (const uint8_t *)bytes.text);
    if (!profile && check(used, LARGEST_UNPACKED, QUANTITY_BYTES, "it needs", "to unpack", error))
        error_set(error, "it is cut off or damaged");
    return profile;
}

static uint64_t text_of_location(struct pprof_tables *tables, const Pprof__Location *location) {
    const Pprof__Mapping *mapping = map_get_pointer(&tables->mappings, location->mapping_id);
    uint64_t size =
        mapping ? pprof_text(tables, mapping->path).length * (location->n_lines + 1) : 0;
    for (size_t index = 0; index < location->n_lines; index++) {
        const Pprof__Function *function =
            map_get_pointer(&tables->functions, location->lines[index]->function_id);
        if (function)
            size += pprof_text(tables, function->name).length +
                    pprof_text(tables, function->symbol).length +
                    pprof_text(tables, function->file).length;
    }
    return size;
}

static uint64_t text_of_sample(struct pprof_tables *tables, const Pprof__Sample *sample) {
    uint64_t size = 0;
    for (size_t index = 0; index < sample->n_labels; index++)
        size += pprof_text(tables, sample->labels[index]->key).length +
                pprof_text(tables, sample->labels[index]->text).length;
    return size;
}

static uint64_t frames_of_sample(const struct pprof_tables *tables, const Pprof__Sample *sample) {
    uint64_t count = 0;
    for (size_t index = 0; index < sample->n_location_ids; index++) {
        const Pprof__Location *location =
            map_get_pointer(&tables->locations, sample->location_ids[index]);
        count += location && location->n_lines ? location->n_lines : 1;
    }
    return count;
}

bool pprof_check_limits(struct pprof_tables *tables, struct error *error) {
    const Pprof__Profile *profile = tables->profile;
    if (!check(profile->n_sample_types, IMPORT_MOST_KINDS, QUANTITY_COUNT, "it has", "sample types",
               error))
        return false;
    uint64_t text = 0, frames = 0;
    for (size_t index = 0; index < profile->n_sample_types; index++)
        text += pprof_text(tables, profile->sample_types[index]->name).length;
    for (size_t index = 0; index < profile->n_comments; index++)
        text += pprof_text(tables, profile->comments[index]).length;
    for (size_t index = 0; index < profile->n_locations; index++) {
        if (!check(profile->locations[index]->n_lines, MOST_INLINED_FRAMES, QUANTITY_COUNT,
                   "a location has", "inlined frames", error))
            return false;
        text += text_of_location(tables, profile->locations[index]);
    }
    for (size_t index = 0; index < profile->n_samples; index++) {
        text += text_of_sample(tables, profile->samples[index]);
        frames += frames_of_sample(tables, profile->samples[index]);
    }
    return check(frames, MOST_FRAMES, QUANTITY_COUNT, "its samples have", "frames", error) &&
           check(text, MOST_TEXT, QUANTITY_BYTES, "it refers to", "of names and labels", error);
}
