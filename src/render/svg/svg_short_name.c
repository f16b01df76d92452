// Demangled names have no grammar that is worth parsing for a label, so this only balances
// brackets. The traps are the places where "<", ">" and "(" are not brackets, as in "operator<"
// and "->", and spaces, which end a return type but also come before a qualifier.
#include "render/svg/svg_short_name.h"

#include "base/allocate.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

struct shortener {
    const char *name, *next;
    char *result; // never longer than what has been read
    size_t length;
    bool after_parameters;
    bool keeps_spaces; // in "operator new" and "{unnamed type#1}"
    bool in_rust_type; // in the "<Type as Trait>" that starts a method's name
};

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

// The length of "operator<<" or the like at `text`, or zero.
static size_t operator_length(const char *name, const char *text) {
    size_t length = strlen("operator");
    if (!text_starts_with(text, "operator") || is_word_character(text[length]) ||
        (text > name && is_word_character(text[-1])))
        return 0;
    if (text_starts_with(text + length, "()"))
        return length + 2;
    return length + strspn(text + length, "<>=!+-*/%&|^~[],");
}

// Moves past the bracket that closes one which is already open. False if there is none.
static bool skip_to_closing(struct shortener *state, char opening) {
    size_t parentheses = opening == '(', angles = opening == '<';
    while (parentheses || angles) {
        const char *next = state->next;
        if (!*next)
            return false;
        size_t atom = text_starts_with(next, "->") ? 2 : operator_length(state->name, next);
        state->next += atom ? atom : 1;
        if (*next == '(')
            parentheses++;
        else if (*next == ')' && parentheses)
            parentheses--;
        else if (*next == '<' && !parentheses) // inside parentheses it may be a comparison
            angles++;
        else if (*next == '>' && !parentheses)
            angles--;
    }
    return true;
}

static void keep(struct shortener *state, size_t length) {
    memcpy(state->result + state->length, state->next, length);
    state->length += length;
    state->next += length;
}

static bool read_bracket(struct shortener *state) {
    char opening = *state->next++;
    if (opening == '<' && state->next == state->name + 1) {
        state->in_rust_type = true;
        return true;
    }
    state->after_parameters |= opening == '(' && state->length;
    return skip_to_closing(state, opening);
}

static bool read_space(struct shortener *state) {
    if (state->in_rust_type && text_starts_with(state->next, " as ")) {
        state->in_rust_type = false;
        return skip_to_closing(state, '<');
    }
    if (state->next[1] == '<') {
        state->next++;
    } else if (state->after_parameters) {
        state->next += strcspn(state->next, ":"); // a local name may follow the qualifiers
    } else if (state->keeps_spaces) {
        keep(state, 1);
    } else {
        state->length = 0; // that was the return type
        state->next++;
    }
    return true;
}

// What stood before a separator may have been dropped, as "(anonymous namespace)" is.
static void read_separator(struct shortener *state) {
    state->after_parameters = state->keeps_spaces = false;
    if (state->length && state->result[state->length - 1] != ':')
        keep(state, 2);
    else
        state->next += 2;
}

static bool read_part(struct shortener *state) {
    const char *next = state->next;
    size_t operator_name = operator_length(state->name, next);
    if (*next == '<' || *next == '(')
        return read_bracket(state);
    if (*next == ' ')
        return read_space(state);
    if (text_starts_with(next, "::")) {
        read_separator(state);
    } else if (text_starts_with(next, "[abi:") && strchr(next, ']')) {
        state->next = strchr(next, ']') + 1;
    } else if (*next == '>' && state->in_rust_type) {
        state->in_rust_type = false;
        state->next++;
    } else {
        state->keeps_spaces |= operator_name || *next == '{';
        keep(state, operator_name ? operator_name : 1);
    }
    return true;
}

// Where the " (file.c:12)" of a tree by lines starts, or else the end of the name.
static size_t place_offset(const char *name) {
    size_t length = strlen(name);
    const char *opening = strrchr(name, '('), *colon = strrchr(name, ':');
    if (!opening || opening == name || opening[-1] != ' ' || !colon || colon < opening)
        return length;
    size_t digits = strspn(colon + 1, "0123456789");
    return digits && strcmp(colon + 1 + digits, ")") == 0 ? (size_t)(opening - 1 - name) : length;
}

char *svg_whole_name(const struct call_node *node) {
    char *name = text_printable(node->name);
    char *mark = strrchr(name, '_');
    if (mark && mark != name && mark[1] == '[' &&
        text_matches_any(mark, (const char *[]){"_\\[[kjiw]]", NULL}))
        *mark = '\0';
    return name;
}

// Go writes methods as "package.(*Type).Method", and scripts and Java have names such as
// "<module>", "List.<init>" and "block in <main>". All are short already.
static bool is_of_another_language(const char *name) {
    return strstr(name, ".(*") ||
           (!strstr(name, "::") &&
            text_matches_any(name, (const char *[]){"<*", "*.<*", "* in <*", NULL}));
}

char *svg_short_name(const struct call_node *node) {
    char *name = svg_whole_name(node);
    bool is_code = node->type == NODE_NATIVE || node->type == NODE_INLINED;
    size_t place = place_offset(name);
    if (!is_code || strcspn(name, "<(") >= place || is_of_another_language(name))
        return name;

    char *function = allocate_format("%.*s", (int)place, name);
    struct shortener state = {function, function, .result = allocate_zeroed(place + 1, 1)};
    bool is_understood = true;
    while (is_understood && *state.next)
        is_understood = read_part(&state);
    char *result = is_understood && state.length && !state.in_rust_type
                       ? allocate_format("%.*s%s", (int)state.length, state.result, name + place)
                       : allocate_copy(name);
    free(state.result);
    free(function);
    free(name);
    return result;
}
