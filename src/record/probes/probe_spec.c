#include "record/probes/probe_spec.h"

#include "base/array.h"
#include "base/quantity.h"
#include "base/text.h"
#include "record/agent/function_expression.h"
#include "record/probes/hit_listener.h"

enum {
    LARGEST_STACK = 60 << 10 // a record of perf, with its fields, must fit in 64 KiB
};

static const char EXPECTED_PLACE[] =
    "usdt:PROVIDER:NAME, func:NAME or tracepoint:GROUP:NAME, then perhaps ..END, :args=LIST, "
    ":file=PATH, :as=NAME or :stack=BYTES";
static const char EXPECTED_ARGUMENT[] =
    "arguments such as :args=arg0,hex(arg1),int(arg2),str(*(arg3+8)),str(arg4,arg5)";

enum option {
    OPTION_ARGUMENTS,
    OPTION_FILE,
    OPTION_KIND,
    OPTION_STACK,
    OPTION_COUNT
};

// Ends the text at each option, and gives each option's value or NULL.
static bool cut_options(char *text, char *values[OPTION_COUNT]) {
    static const char *const words[] = {":args=", ":file=", ":as=", ":stack="};
    char *starts[OPTION_COUNT];
    for (size_t index = 0; index < OPTION_COUNT; index++) {
        starts[index] = strstr(text, words[index]);
        values[index] = starts[index] ? starts[index] + strlen(words[index]) : NULL;
        if (values[index] && strstr(values[index], words[index]))
            return false;
    }
    for (size_t index = 0; index < OPTION_COUNT; index++)
        if (starts[index])
            *starts[index] = '\0';
    return true;
}

// As strsep at a comma, but not at one in brackets.
static char *cut_item(char **list) {
    char *item = *list, *end = item;
    for (int depth = 0; *end && (depth || *end != ','); end++)
        depth += (*end == '(') - (*end == ')');
    *list = *end ? end + 1 : NULL;
    *end = '\0';
    return item + strspn(item, " ");
}

static const char *add_value(struct probe_spec *spec, const char *text, enum probe_format format) {
    if (spec->argument_count == PROBE_MOST_ARGUMENTS)
        return "at most 12 arguments";
    struct probe_argument *argument = &spec->arguments[spec->argument_count++];
    *argument = (struct probe_argument){.format = format, .text = text};
    if (spec->type == PROBE_TRACEPOINT)
        return *text && format != PROBE_LENGTH ? NULL : "fields, as in :args=fd,str(filename)";
    if (function_expression_parse(text, &argument->expression) ||
        argument->expression.format != NAME_NUMBER)
        return EXPECTED_ARGUMENT;
    if (format == PROBE_STRING)
        argument->expression.format = NAME_STRING;
    return NULL;
}

static const char *add_argument(struct probe_spec *spec, char *text) {
    static const char *const openings[] = {
        [PROBE_HEXADECIMAL] = "hex(", [PROBE_INT] = "int(", [PROBE_STRING] = "str("};
    for (enum probe_format format = PROBE_HEXADECIMAL; format <= PROBE_STRING; format++) {
        if (!text_starts_with(text, openings[format]))
            continue;
        char *inside = text + strlen(openings[format]), *last = text + strlen(text) - 1;
        if (*last != ')')
            return EXPECTED_ARGUMENT;
        *last = '\0';
        const char *expected = add_value(spec, cut_item(&inside), format);
        if (expected || !inside)
            return expected;
        return format == PROBE_STRING ? add_value(spec, inside, PROBE_LENGTH) : EXPECTED_ARGUMENT;
    }
    return add_value(spec, text, PROBE_DECIMAL);
}

// Three dots are C++'s.
static char *cut_end(char *name) {
    for (char *dots = name; (dots = strstr(dots, "..")); dots += strspn(dots, ".")) {
        if (dots[2] != '.') {
            *dots = '\0';
            return dots + 2;
        }
    }
    return NULL;
}

static bool is_name(const struct probe_spec *spec, const char *text) {
    return *text && !strpbrk(text, spec->type == PROBE_FUNCTION ? "\n" : ":/= \n");
}

static const char *parse_place(struct probe_spec *spec, char *text) {
    static const char *const types[] = {"usdt", "func", "tracepoint"};
    const char *type = strsep(&text, ":");
    while (spec->type < COUNT_OF(types) && strcmp(types[spec->type], type) != 0)
        spec->type++;
    if (spec->type != PROBE_FUNCTION)
        spec->group = strsep(&text, ":");
    if (spec->type == COUNT_OF(types) || !text || (spec->group && !is_name(spec, spec->group)))
        return EXPECTED_PLACE;
    const char *end = cut_end(text);
    spec->names[0] = text;
    spec->names[1] = end;
    if (!is_name(spec, text) || (end && !is_name(spec, end)))
        return EXPECTED_PLACE;
    spec->ends_at_return = spec->type == PROBE_FUNCTION && end && strcmp(end, "return") == 0;
    return end && strcmp(text, end) == 0 ? "different probes before and after the .." : NULL;
}

const char *probe_spec_parse(struct probe_spec *spec, const char *text) {
    *spec = (struct probe_spec){.text = text, .storage = allocate_copy(text)};
    char *values[OPTION_COUNT];
    if (!cut_options(spec->storage, values))
        return "each of :args=, :file=, :as= and :stack= at most once";
    const char *expected = parse_place(spec, spec->storage);
    if (expected)
        return expected;
    spec->file = values[OPTION_FILE];
    spec->kind = values[OPTION_KIND] ? values[OPTION_KIND] : spec->names[0];
    if (!*spec->kind || (spec->file && !*spec->file))
        return EXPECTED_PLACE;
    if (spec->file && spec->type == PROBE_TRACEPOINT)
        return "no :file= after a tracepoint";
    uint64_t size = HIT_STACK_SIZE;
    if (values[OPTION_STACK] && (!quantity_parse_bytes(values[OPTION_STACK], &size) ||
                                 size > LARGEST_STACK || size % sizeof(uint64_t)))
        return "a multiple of 8 up to 60K after :stack=";
    spec->stack_size = (uint32_t)size;
    char *list = values[OPTION_ARGUMENTS];
    spec->has_arguments = list;
    for (bool has_any = list && *list; has_any && list && !expected;)
        expected = add_argument(spec, cut_item(&list));
    return expected;
}

void probe_spec_clear(struct probe_spec *spec) {
    free(spec->storage);
}
