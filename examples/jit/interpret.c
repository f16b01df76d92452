/* What the language means. The compiled code is checked against this. */
#include "jit.h"

uint64_t apply_operator(uint64_t sign, uint64_t left, uint64_t right) {
    switch (sign) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '^':
        return left ^ right;
    default:
        return left < right;
    }
}

uint64_t interpret(struct node *const *bodies, const struct node *node, uint64_t x, uint64_t y) {
    if (node->kind == CONSTANT)
        return node->number;
    if (node->kind == PARAMETER)
        return node->number ? y : x;
    uint64_t first = interpret(bodies, node->operands[0], x, y);
    if (node->kind == CHOICE)
        return interpret(bodies, node->operands[first ? 1 : 2], x, y);
    uint64_t second = interpret(bodies, node->operands[1], x, y);
    if (node->kind == CALL)
        return interpret(bodies, bodies[node->number], first, second);
    return apply_operator(node->number, first, second);
}
