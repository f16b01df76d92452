/* Turns a function's text into a tree. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "jit.h"

struct node *node_create(struct arena *arena, enum kind kind, uint64_t number) {
    static const unsigned counts[] = {[CALL] = 2, [OPERATOR] = 2, [CHOICE] = 3};
    struct node *node = arena_allocate(arena, sizeof *node + counts[kind] * sizeof *node->operands);
    node->kind = kind;
    node->count = counts[kind];
    node->number = number;
    return node;
}

/* With every operation in brackets, only the opening one carries any meaning. */
static char peek(const char **text) {
    *text += strspn(*text, " ,:)");
    return **text;
}

static uint64_t read_number(const char **text) {
    char *end;
    uint64_t number = strtoull(*text, &end, 10);
    *text = end;
    return number;
}

static struct node *read_expression(struct arena *arena, const char **text) {
    char first = peek(text);
    if (isdigit((unsigned char)first))
        return node_create(arena, CONSTANT, read_number(text));
    ++*text;
    if (first == 'x' || first == 'y')
        return node_create(arena, PARAMETER, first - 'x');

    uint64_t callee = 0;
    if (first == 'f') {
        callee = read_number(text);
        ++*text;
    }
    struct node *left = read_expression(arena, text), *node;
    if (first == 'f') {
        node = node_create(arena, CALL, callee);
    } else {
        char sign = peek(text);
        ++*text;
        node = node_create(arena, sign == '?' ? CHOICE : OPERATOR, sign);
    }
    node->operands[0] = left;
    for (unsigned index = 1; index < node->count; index++)
        node->operands[index] = read_expression(arena, text);
    return node;
}

struct node *parse(struct arena *arena, const char *source) {
    WICK_SCOPE("parse");
    return read_expression(arena, &source);
}
