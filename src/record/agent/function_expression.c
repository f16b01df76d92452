#include "record/agent/function_expression.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NESTING = 32
};

static bool take(const char **text, const char *word) {
    *text += strspn(*text, " ");
    return text_take(text, word);
}

static bool take_number(const char **text, uint64_t *number) {
    bool is_hexadecimal = take(text, "0x");
    if (!(is_hexadecimal ? isxdigit((unsigned char)**text) : isdigit((unsigned char)**text)))
        return false;
    char *end;
    errno = 0;
    *number = strtoull(*text, &end, is_hexadecimal ? 16 : 10);
    *text = end;
    return !errno;
}

static const char *take_offsets(const char **text, struct wire_name_expression *expression) {
    for (bool adds; (adds = take(text, "+")) || take(text, "-");) {
        uint64_t number;
        if (!take_number(text, &number))
            return "a number after + or -";
        expression->offsets[expression->load_count] += adds ? number : -number;
    }
    return NULL;
}

// There is one argument, so all stars and opening brackets come before it, and apply in reverse.
static const char *take_sum(const char **text, struct wire_name_expression *expression) {
    bool is_load[MAX_NESTING];
    size_t count = 0;
    while (count < MAX_NESTING && ((is_load[count] = take(text, "*")) || take(text, "(")))
        count++;
    uint64_t argument;
    if (!take(text, "arg") || !take_number(text, &argument) || argument >= NAME_MAX_ARGUMENTS)
        return "a name made from one of arg0 to arg15, as in FUNC:name=str(*(arg0+16))";
    expression->argument = (uint8_t)argument;
    while (count--) {
        if (is_load[count] && expression->load_count++ == NAME_MAX_LOADS)
            return "a name with at most seven *";
        const char *expected = is_load[count] ? NULL : take_offsets(text, expression);
        if (expected)
            return expected;
        if (!is_load[count] && !take(text, ")"))
            return "a ) for each ( in the name";
    }
    return take_offsets(text, expression);
}

const char *function_expression_parse(const char *text, struct wire_name_expression *expression) {
    *expression = (struct wire_name_expression){.format = take(&text, "str(")     ? NAME_STRING
                                                          : take(&text, "class(") ? NAME_CLASS
                                                                                  : NAME_NUMBER};
    const char *expected = take_sum(&text, expression);
    if (expected)
        return expected;
    if (expression->format != NAME_NUMBER && !take(&text, ")"))
        return "a ) for each ( in the name";
    return text[strspn(text, " ")] ? "nothing after the name's expression" : NULL;
}
