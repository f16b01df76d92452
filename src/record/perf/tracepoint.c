#include "record/perf/tracepoint.h"

#include "record/perf/tracefs.h"

#include <errno.h>
#include <tracefs.h>

bool tracepoint_load(struct tracepoint *tracepoint, const char *group, const char *name,
                     struct perf_listener *listener, struct error *error) {
    *tracepoint = (struct tracepoint){0};
    if (!tracefs_reach(error))
        return false;
    int size;
    char *format = tracefs_event_file_read(NULL, group, name, "format", &size);
    if (!format) {
        error_set(error, "this kernel has no tracepoint %s:%s", group, name);
        errno = ENOENT;
        return false;
    }
    tracepoint->parser = tep_alloc();
    tep_set_long_size(tracepoint->parser, sizeof(long));
    tep_parse_format(tracepoint->parser, &tracepoint->event, format, (unsigned long)size, group);
    free(format);
    if (!tracepoint->event)
        return error_set(error, "cannot read the format of the tracepoint %s:%s", group, name);
    listener->attributes.type = PERF_TYPE_TRACEPOINT;
    listener->attributes.config = (uint64_t)tracepoint->event->id;
    listener->attributes.sample_period = 1;
    listener->attributes.sample_type |= PERF_SAMPLE_RAW;
    return true;
}

void tracepoint_clear(struct tracepoint *tracepoint) {
    tep_free(tracepoint->parser);
    *tracepoint = (struct tracepoint){0};
}

static bool is_inside(const struct tep_format_field *field, const struct perf_sample *sample) {
    return field && (uint32_t)(field->offset + field->size) <= sample->raw_size;
}

uint64_t tracepoint_number(struct tep_format_field *field, const struct perf_sample *sample) {
    unsigned long long value;
    if (!is_inside(field, sample) || tep_read_number_field(field, sample->raw, &value) != 0)
        return 0;
    unsigned unused = 64 - 8 * (unsigned)field->size;
    return field->flags & TEP_FIELD_IS_SIGNED ? (uint64_t)((int64_t)(value << unused) >> unused)
                                              : value;
}

const char *tracepoint_bytes(struct tep_format_field *field, const struct perf_sample *sample,
                             size_t *size) {
    *size = 0;
    if (!is_inside(field, sample))
        return NULL;
    struct tep_record record = {.data = (void *)sample->raw, .size = (int)sample->raw_size};
    int length;
    const char *bytes = tep_get_field_raw(NULL, field->event, field->name, &record, &length, 0);
    if (!bytes || bytes + length > sample->raw + sample->raw_size)
        return NULL;
    *size = (size_t)length;
    return bytes;
}

const char *tracepoint_text(struct tep_format_field *field, const struct perf_sample *sample,
                            size_t *length) {
    const char *text = tracepoint_bytes(field, sample, length);
    *length = text ? strnlen(text, *length) : 0;
    return text ? text : "";
}

void tracepoint_copy(struct tep_format_field *field, const struct perf_sample *sample, void *value,
                     size_t size) {
    if (is_inside(field, sample))
        memcpy(value, sample->raw + field->offset,
               size < (size_t)field->size ? size : (size_t)field->size);
}

bool tracepoint_has(const char *group, const char *name, const char *field, struct error *error) {
    struct tracepoint tracepoint;
    struct perf_listener listener = {0};
    bool has = tracepoint_load(&tracepoint, group, name, &listener, error) &&
               (!field || tep_find_field(tracepoint.event, field) ||
                error_set(error, "the tracepoint %s:%s has no field %s", group, name, field));
    tracepoint_clear(&tracepoint);
    return has && perf_probe(error) != PERF_REFUSED;
}
