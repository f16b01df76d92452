#include "formats/import.h"

#include "formats/import_state.h"
#include "formats/scan.h"
#include "query/comparison/comparison.h"
#include "query/kinds.h"
#include "trace/assembly.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// The first that recognises a file reads it, so the formats with a sure sign come first. Nearly any
// line that ends in a number is a folded stack.
static const struct importer *const importers[] = {
    &pprof_importer,    &bpftrace_json_importer, &json_importer,
    &bpftrace_importer, // before perf, whose frames it can print
    &dtrace_importer,   &perf_script_importer,   &folded_importer,
};

const struct import_options *import_options(const struct import *import) {
    return import->options;
}

void import_set_format(struct import *import, const char *name, const char *description) {
    import->trace->import.format = name;
    import->trace->import.description = description;
}

__attribute__((format(printf, 3, 0))) static void
add_note(struct import *import, const char *source, const char *format, va_list arguments) {
    char text[sizeof(struct error)];
    vsnprintf(text, sizeof text, format, arguments);
    struct trace_gap gap = {.type = GAP_NOTE, .source = import_string(import, slice_of(source))};
    gap.text = import_string(import, slice_of(text));
    ARRAY_PUSH(import->trace->gaps, gap);
}

void import_note(struct import *import, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_note(import, "", format, arguments);
    va_end(arguments);
}

void import_note_on(struct import *import, const char *kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_note(import, kind_source(kind), format, arguments);
    va_end(arguments);
}

void import_unreadable_line(struct import *import, uint64_t number, const char *expected) {
    uint64_t *count = &import->trace->import.unreadable_lines;
    if (!*count)
        import->expected = expected;
    if (*count < IMPORT_NAMED_LINES)
        import->unreadable_lines[*count] = number;
    ++*count;
}

static void note_unreadable_lines(struct import *import) {
    uint64_t count = import->trace->import.unreadable_lines;
    char numbers[IMPORT_NAMED_LINES * sizeof(struct quantity_text)], *next = numbers;
    for (size_t index = 0; index < count && index < IMPORT_NAMED_LINES; index++)
        next += snprintf(next, sizeof(struct quantity_text), "%sline %" PRIu64, index ? ", " : "",
                         import->unreadable_lines[index]);
    if (count)
        import_note(import,
                    "%s line%s of %s could not be read, and %s left out: %s%s (expected %s)",
                    quantity_format(count, QUANTITY_COUNT).text, count == 1 ? "" : "s",
                    import->trace->name, count == 1 ? "is" : "are", numbers,
                    count > IMPORT_NAMED_LINES ? ", ..." : "", import->expected);
}

// What is wrong with the stream, unless it is damage that was to be put up with.
static bool check_input(const struct input *input, bool salvage, struct error *error) {
    struct error cause;
    if (input_check(input, &cause) || (salvage && input_is_damaged(input)))
        return true;
    return error_set(error, "%s%s", cause.message,
                     input_is_damaged(input) ? " (--salvage reads what lies before it)" : "");
}

static bool check_usable(const struct import *import, struct error *error) {
    if (import->has_events)
        return true;
    if (!import->expected)
        return error_set(error, "it holds no samples");
    return error_set(error, "it holds no samples, and line %" PRIu64 " is not %s",
                     import->unreadable_lines[0], import->expected);
}

static bool run_importer(struct import *import, const struct importer *importer,
                         struct error *error) {
    struct error cause;
    import_set_format(import, importer->name, importer->description);
    bool is_read = importer->read(import, import->input, &cause) && check_usable(import, &cause);
    if (!check_input(import->input, is_read && import->options->salvage, error))
        return false;
    if (!is_read)
        return error_set(error, "cannot read %s as %s: %s", import->trace->name,
                         import->trace->import.description, cause.message);
    if (!input_check(import->input, &cause))
        import_note(import, "%s; what lies before it was salvaged", cause.message);
    note_unreadable_lines(import);
    import_events_note(import);
    return true;
}

static struct trace *import_with(const struct importer *importer, struct input *input,
                                 const char *name, const struct import_options *options,
                                 struct error *error) {
    struct import import = {.trace = trace_create(name), .input = input, .options = options};
    import_tables_start(&import);
    if (options->compat)
        ARRAY_PUSH(
            import.trace->properties,
            {.name = import_string(&import, slice_of(PROPERTY_EXACT_NAMES)), .number = true});
    bool is_read = run_importer(&import, importer, error);
    import_tables_finish(&import);
    import_events_finish(&import);
    if (is_read) {
        import.trace->complete = !input_is_damaged(input);
        return import.trace;
    }
    trace_close(import.trace);
    return NULL;
}

// A recording is mapped, so one from a pipe or from gzip moves to a file in memory.
static struct trace *open_recording(int descriptor, struct input *input, const char *name,
                                    bool salvage, struct error *error) {
    struct stat status;
    if (input_is_verbatim(input) && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        return trace_open_descriptor(descriptor, name, salvage, error);
    int copy = memfd_create("recording", MFD_CLOEXEC);
    bool is_copied = copy >= 0;
    for (struct slice chunk; is_copied && input_chunk(input, &chunk);)
        is_copied = write(copy, chunk.text, chunk.length) == (ssize_t)chunk.length;
    struct trace *trace = NULL;
    if (!is_copied)
        error_set(error, "cannot read %s: %m", name);
    else if (check_input(input, salvage, error))
        trace = trace_open_descriptor(copy, name, salvage, error);
    if (copy >= 0)
        close(copy);
    return trace;
}

static void refuse(struct slice head, const char *name, struct error *error) {
    if (scan_starts_with(head, "PERFILE2")) {
        error_set(error, "%s is perf's own binary file; pipe 'perf script' to wick, with - as FILE",
                  name);
        return;
    }
    bool is_blank = strspn(head.text, " \t\r\n") == head.length;
    error_set(error, "%s is %s; expected a wick recording", name,
              is_blank ? "empty" : "in no format that wick reads");
    for (size_t row = 0; row < COUNT_OF(importers); row++) {
        struct error so_far = *error;
        error_set(error, "%s%s %s", so_far.message, row + 1 < COUNT_OF(importers) ? "," : ", or",
                  importers[row]->description);
    }
    struct error so_far = *error;
    error_set(error, "%s (lines such as 'main;parse 12')", so_far.message);
}

static const struct importer *recognise(struct slice head) {
    for (size_t row = 0; head.length && row < COUNT_OF(importers); row++)
        if (importers[row]->recognises(head))
            return importers[row];
    return NULL;
}

static struct trace *open_input(int descriptor, struct input *input, const char *name,
                                const struct import_options *options, struct error *error) {
    struct slice head = input_head(input);
    if (!options->importer && trace_is_recording(head.text, head.length))
        return open_recording(descriptor, input, name, options->salvage, error);
    const struct importer *importer = options->importer ? options->importer : recognise(head);
    if (importer)
        return import_with(importer, input, name, options, error);
    if (input_check(input, error))
        refuse(head, name, error);
    return NULL;
}

struct trace *import_open(const char *path, const struct import_options *options,
                          struct error *error) {
    bool is_standard = strcmp(path, "-") == 0;
    const char *name = is_standard ? "standard input" : path;
    int descriptor =
        is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_set(error, "cannot read %s: %m", name);
        return NULL;
    }
    struct input *input = input_open(descriptor, name);
    struct trace *trace = open_input(descriptor, input, name, options, error);
    input_close(input);
    return trace;
}
