#include "serve/request.h"

#include "query/query_words.h"

#include <errno.h>

enum {
    DEFAULT_COLUMNS = 1000
};

// Stores a value. Returns NULL, or else what was expected.
typedef const char *parameter_parser(const char *text, void *value);

static const char *parse_text(const char *text, void *value) {
    *(const char **)value = text;
    return NULL;
}

static const char *parse_switch(const char *text, void *value) {
    *(bool *)value = true;
    return strcmp(text, "1") == 0 ? NULL : "1 or absent";
}

static const char *parse_number(const char *text, void *value) {
    errno = 0;
    *(uint64_t *)value = strtoull(text, NULL, 10);
    return *text && !text[strspn(text, "0123456789")] && !errno ? NULL : "a whole number";
}

static const char *parse_optional(const char *text, void *value) {
    struct optional_number *number = value;
    number->given = true;
    return parse_number(text, &number->value);
}

static const char *parse_columns(const char *text, void *value) {
    const uint64_t *columns = value;
    bool fits = !parse_number(text, value) && *columns && *columns <= REQUEST_MOST_COLUMNS;
    return fits ? NULL : "a number from 1 to 16384";
}

static const char *parse_limit(const char *text, void *value) {
    bool fits = !parse_number(text, value) && *(uint64_t *)value <= REQUEST_MOST_ROWS;
    return fits ? NULL : "a number up to 100000";
}

#define AT(field) offsetof(struct request, field)

static const struct parameter {
    const char *name;
    parameter_parser *parse;
    size_t offset;
} parameters[] = {
    {"from", parse_number, AT(query.filter.from)},
    {"to", parse_optional, AT(query.filter.to)},
    {"pid", parse_optional, AT(query.filter.pid)},
    {"thread", parse_text, AT(query.filter.thread)},
    {"unit", parse_optional, AT(query.filter.unit)},
    {"category", parse_text, AT(query.filter.category)},
    {"idle", parse_switch, AT(query.filter.idle)},
    {"measure", query_parse_measure, AT(query.measure)},
    {"of", parse_text, AT(query.kind)},
    {"weight", query_parse_weight, AT(query.weight)},
    {"frames", query_parse_frames, AT(query.frames)},
    {"lines", parse_switch, AT(query.shape.lines)},
    {"reverse", parse_switch, AT(query.shape.reverse)},
    {"collapse", parse_switch, AT(query.shape.collapse_recursion)},
    {"internals", parse_switch, AT(query.shape.internals)},
    {"wakers", parse_switch, AT(query.shape.wakers)},
    {"intel", parse_switch, AT(intel)},
    {"diff", parse_switch, AT(diff)},
    {"normalize", parse_switch, AT(normalize)},
    {"columns", parse_columns, AT(columns)},
    {"limit", parse_limit, AT(limit)},
    {"offset", parse_number, AT(offset)},
    {"line", parse_number, AT(line)},
    {"id", parse_optional, AT(id)},
    {"sort", query_parse_order, AT(sort)},
    {"zoom", parse_text, AT(zoom)},
    {"search", parse_text, AT(search)},
    {"function", parse_text, AT(function)},
    {"file", parse_text, AT(file)},
    {"match", parse_text, AT(match)},
};

struct request request_make(void) {
    return (struct request){.columns = DEFAULT_COLUMNS, .limit = REQUEST_MOST_ROWS};
}

bool request_set(struct request *request, const char *name, const char *text, struct error *error) {
    for (size_t row = 0; row < COUNT_OF(parameters); row++) {
        if (strcmp(parameters[row].name, name) != 0)
            continue;
        const char *expected =
            parameters[row].parse(text, (char *)request + parameters[row].offset);
        return !expected || error_set(error, "%s must be %s, not '%s'", name, expected, text);
    }
    return error_set(error, "there is no parameter '%s'", name);
}

bool request_check(const struct request *request, struct error *error) {
    const struct filter *filter = &request->query.filter;
    return !filter->to.given || filter->to.value >= filter->from ||
           error_set(error, "the range ends before it starts");
}
