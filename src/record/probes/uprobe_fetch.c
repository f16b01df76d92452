#include "record/probes/uprobe_fetch.h"

#include <inttypes.h>
#include <sys/uio.h>

enum {
    LONGEST_FETCH = 56, // the kernel takes 63 characters, with the type
    NAME_SIZE = 32,
    FULL_HIT = 4096, // the kernel cuts the last string to keep the fields within this
    PADDING = 8,
};

struct fetch_text {
    char text[512];
};

static bool is_string(const struct uprobe_fetch *fetch) {
    return fetch->expression.format == NAME_STRING;
}

static bool follows_pointer(const struct uprobe_fetch *fetch) {
    return is_string(fetch) || fetch->expression.load_count;
}

static bool fits_offset(uint64_t offset) {
    return (int64_t)offset == (int32_t)offset;
}

static struct fetch_text load_from(struct fetch_text address, uint64_t offset) {
    struct fetch_text result;
    snprintf(result.text, sizeof result.text, "%+" PRId64 "(%.400s)", (int64_t)offset,
             address.text);
    return result;
}

static struct fetch_text text_of_operand(const struct operand *operand) {
    struct fetch_text result;
    if (!operand->base) {
        snprintf(result.text, sizeof result.text, "%c0x%" PRIx64,
                 operand->form == OPERAND_MEMORY ? '@' : '\\', (uint64_t)operand->offset);
        return result;
    }
    snprintf(result.text, sizeof result.text, "%%%s", operand->base);
    return operand->form == OPERAND_MEMORY ? load_from(result, (uint64_t)operand->offset) : result;
}

// The kernel cannot add, so a number's last offset is left to uprobe_fetch_read.
static struct fetch_text text_of(const struct uprobe_fetch *fetch) {
    struct fetch_text result = text_of_operand(&fetch->operand);
    for (unsigned load = 0; load < (unsigned)fetch->expression.load_count + is_string(fetch);
         load++)
        result = load_from(result, fetch->expression.offsets[load]);
    return result;
}

const char *uprobe_fetch_obstacle(const struct uprobe_fetch *fetch) {
    const struct operand *operand = &fetch->operand;
    if (operand->form == OPERAND_UNREADABLE)
        return operand->obstacle;
    if (follows_pointer(fetch) && (operand->size < sizeof(void *) || operand->is_float))
        return "it is not a pointer";
    if (follows_pointer(fetch) && operand->index)
        return "the kernel cannot follow a pointer whose own address has an index register";
    bool fits = !operand->base || fits_offset((uint64_t)operand->offset);
    for (unsigned load = 0; load <= fetch->expression.load_count; load++)
        fits &= !follows_pointer(fetch) || fits_offset(fetch->expression.offsets[load]);
    return fits && strlen(text_of(fetch).text) <= LONGEST_FETCH
               ? NULL
               : "its expression is too large for the kernel";
}

static void define(FILE *definitions, FILE *types, char role, size_t position, const char *text,
                   const char *type) {
    fprintf(definitions, " %c%zu=%s:%s", role, position, text, type);
    fprintf(types, " %c%zu:%s", role, position, type);
}

static void define_register(FILE *definitions, FILE *types, char role, size_t position,
                            const char *name) {
    struct operand operand = {.form = OPERAND_REGISTER, .base = name};
    define(definitions, types, role, position, text_of_operand(&operand).text, "u64");
}

void uprobe_fetch_define(const struct uprobe_fetch *fetch, size_t position, FILE *definitions,
                         FILE *types) {
    const struct operand *operand = &fetch->operand;
    if (uprobe_fetch_obstacle(fetch))
        return;
    if (operand->index) {
        define_register(definitions, types, 'v', position, operand->base);
        define_register(definitions, types, 'h', position, operand->index);
        return;
    }
    // Reading more than the operand could run off its page.
    char type[NAME_SIZE];
    snprintf(type, sizeof type, "u%d", operand->form == OPERAND_MEMORY ? 8 * operand->size : 64);
    struct fetch_text text = text_of(fetch);
    define(definitions, types, 'v', position, text.text, is_string(fetch) ? "string" : type);
    // A failed load leaves an earlier hit's bytes in a number. Only a string shows the failure.
    if (!is_string(fetch) && follows_pointer(fetch))
        define(definitions, types, 'h', position, text.text, "string");
}

struct uprobe_fields uprobe_fetch_find(struct tep_event *event, size_t position) {
    char value[NAME_SIZE], helper[NAME_SIZE];
    snprintf(value, sizeof value, "v%zu", position);
    snprintf(helper, sizeof helper, "h%zu", position);
    return (struct uprobe_fields){tep_find_field(event, value), tep_find_field(event, helper)};
}

// The field holds the string's size above its offset, and even an empty string has a NUL.
static bool was_readable(struct tep_format_field *string, const struct perf_sample *sample) {
    return tracepoint_number(string, sample) >> 16;
}

// The kernel cannot add two registers, so the recorder does the load.
static struct uprobe_value read_indexed(const struct operand *operand, uint64_t base,
                                        uint64_t index, const struct perf_sample *sample) {
    uint64_t address = base + index * operand->scale + (uint64_t)operand->offset;
    uint64_t depth = address - sample->copy.registers.values[CFI_RSP];
    struct uprobe_value value = {.is_known = true};
    if (depth < sample->copy.size && operand->size <= sample->copy.size - depth) {
        memcpy(&value.number, sample->copy.bytes + depth, operand->size);
        return value;
    }
    value.was_read_late = true;
    value.is_known =
        process_vm_readv((pid_t)sample->thread->process->row.pid,
                         &(struct iovec){&value.number, operand->size}, 1,
                         &(struct iovec){(void *)address, operand->size}, 1, 0) == operand->size;
    return value;
}

struct uprobe_value uprobe_fetch_read(const struct uprobe_fetch *fetch, struct uprobe_fields fields,
                                      const struct perf_sample *sample) {
    struct uprobe_value value = {.text = ""};
    if (!fields.value)
        return value;
    if (is_string(fetch)) {
        value.is_known = was_readable(fields.value, sample);
        if (!value.is_known)
            return value;
        value.text = tracepoint_text(fields.value, sample, &value.length);
        value.is_cut = sample->raw_size > FULL_HIT &&
                       value.text + value.length + PADDING >= sample->raw + sample->raw_size;
        return value;
    }
    value.number = tracepoint_number(fields.value, sample);
    if (fetch->operand.index)
        value = read_indexed(&fetch->operand, value.number,
                             tracepoint_number(fields.helper, sample), sample);
    else
        value.is_known = !fields.helper || was_readable(fields.helper, sample);
    if (!fetch->expression.load_count)
        value.number = operand_value(&fetch->operand, value.number);
    value.number += fetch->expression.offsets[fetch->expression.load_count];
    return value;
}
