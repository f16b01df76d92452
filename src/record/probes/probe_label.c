#include "record/probes/probe_label.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    NUMBER_SIZE = 32
};

static void append(struct probe_label *label, const char *text) {
    bytes_append(&label->text, text, strlen(text));
}

static void format_float(char text[NUMBER_SIZE], uint64_t bits, size_t size) {
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    bool is_narrow = size == sizeof narrow;
    snprintf(text, NUMBER_SIZE, "%.*g", is_narrow ? FLT_DIG : DBL_DIG, is_narrow ? narrow : wide);
}

static void append_number(struct probe_label *label, enum probe_format format,
                          const struct operand *type, uint64_t number) {
    char text[NUMBER_SIZE];
    if (format == PROBE_HEXADECIMAL)
        snprintf(text, sizeof text, "0x%" PRIx64, number & UINT64_MAX >> (64 - 8 * type->size));
    else if (format == PROBE_INT)
        snprintf(text, sizeof text, "%" PRId32, (int32_t)number);
    else if (type->is_float)
        format_float(text, number, type->size);
    else if (type->is_signed)
        snprintf(text, sizeof text, "%" PRId64, (int64_t)number);
    else
        snprintf(text, sizeof text, "%" PRIu64, number);
    append(label, text);
}

void probe_label_begin(struct probe_label *label) {
    label->text.count = label->count = 0;
    label->has_unknown = label->has_late = false;
}

void probe_label_add(struct probe_label *label, const char *name, enum probe_format format,
                     const struct operand *type, struct uprobe_value value) {
    if (label->count++)
        append(label, ", ");
    if (name) {
        append(label, name);
        append(label, "=");
    }
    if (!value.is_known) {
        label->has_unknown = true;
        append(label, "?");
        return;
    }
    label->has_late |= value.was_read_late;
    append(label, value.was_read_late ? "~" : "");
    if (format == PROBE_STRING)
        bytes_append(&label->text, value.text, value.length);
    else
        append_number(label, format, type, value.number);
    label->has_unknown |= value.is_cut;
    append(label, value.is_cut ? "…" : "");
}

const char *probe_label_end(struct probe_label *label) {
    bytes_append(&label->text, "", 1);
    return (const char *)label->text.items;
}
