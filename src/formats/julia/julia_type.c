#include "formats/julia/julia_type.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"

enum {
    MAX_DEPTH = 100
};

struct parser {
    const char *next;
    int depth;
    bool names_package;
};

static bool take_value(struct parser *parser);

static bool take(struct parser *parser, const char *text) {
    return text_take(&parser->next, text);
}

static bool take_some(struct parser *parser, const char *characters) {
    size_t length = strspn(parser->next, characters);
    parser->next += length;
    return length;
}

// The rest of a string, with nothing that Julia would interpret or a terminal would hide.
static bool take_quoted(struct parser *parser) {
    size_t length = strcspn(parser->next, "\"\\$");
    char *content = strndup(parser->next, length);
    char *printable = content ? text_printable(content) : NULL;
    bool is_plain = printable && strcmp(content, printable) == 0;
    free(content);
    free(printable);
    parser->next += length;
    return is_plain && take(parser, "\"");
}

static bool take_word(struct parser *parser) {
    if (!take_some(parser, LETTERS))
        return false;
    take_some(parser, LETTERS DIGITS "!");
    return true;
}

static bool take_name(struct parser *parser) {
    return take(parser, "var\"") ? take_quoted(parser) : take_word(parser);
}

static bool take_path(struct parser *parser) {
    bool is_built_in = take(parser, "Main.") || take(parser, "Base.") || take(parser, "Core.");
    if (!is_built_in) {
        if (!take_name(parser))
            return false;
        if (!take(parser, "."))
            return true;
        parser->names_package = true;
    }
    do {
        if (take(parser, ":("))
            return take_some(parser, "+-*/\\^%&|~!<>=") && take(parser, ")");
        if (!take_name(parser))
            return false;
    } while (take(parser, "."));
    return true;
}

static bool take_parameters(struct parser *parser) {
    if (take(parser, "}"))
        return true;
    do {
        if (!take_value(parser))
            return false;
    } while (take(parser, ", "));
    return take(parser, "}");
}

// After the parenthesis of (), (a,), (a, b), (A where T<:B) or (A where B<:T<:C).
static bool take_group(struct parser *parser) {
    if (take(parser, ")"))
        return true;
    if (!take_value(parser))
        return false;
    const char *separator = ", ";
    if (take(parser, " where ")) {
        separator = "<:";
        if (!take_value(parser))
            return false;
    }
    while (take(parser, separator))
        if (!take_value(parser))
            return false;
    return take(parser, ",)") || take(parser, ")");
}

static bool take_form(struct parser *parser) {
    if (take(parser, "typeof("))
        return take_path(parser) && take(parser, ")");
    if (take(parser, "Symbol(\""))
        return take_quoted(parser) && take(parser, ")");
    if (take(parser, "Core.bitcast("))
        return take_value(parser) && take(parser, ", 0x") && take_some(parser, DIGITS "abcdef") &&
               take(parser, ")");
    if (take(parser, ":"))
        return take_word(parser);
    if (take(parser, "("))
        return take_group(parser);
    if (take(parser, "-"))
        return take_some(parser, DIGITS);
    if (take_some(parser, DIGITS))
        return true;
    if (!take_path(parser))
        return false;
    if (!take(parser, "{"))
        return true;
    if (!take_parameters(parser))
        return false;
    take(parser, ".instance");
    return true;
}

static bool take_value(struct parser *parser) {
    bool is_taken = ++parser->depth <= MAX_DEPTH && take_form(parser);
    parser->depth--;
    return is_taken;
}

struct julia_type_scan julia_type_scan(const char *text) {
    struct parser parser = {.next = text};
    bool is_type = take_value(&parser);
    return (struct julia_type_scan){is_type ? parser.next : NULL, parser.names_package};
}
