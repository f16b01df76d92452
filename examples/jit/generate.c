/* Makes up a program: small helpers, then a recurrence, then formulas that call both. */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "jit.h"

enum {
    HELPER_COUNT = 24,
    FIRST_FORMULA = HELPER_COUNT + 18,
    RECURRENCE_USER_EVERY = 60,
};

struct generator {
    uint64_t state;
    FILE *text;
};

static unsigned below(struct generator *generator, unsigned limit) {
    generator->state = generator->state * 6364136223846793005U + 1442695040888963407U;
    return (generator->state >> 33) % limit;
}

static void write_leaf(struct generator *generator) {
    if (below(generator, 3) == 0)
        fprintf(generator->text, "%u", below(generator, 100));
    else
        fputc("xy"[below(generator, 2)], generator -> text);
}

/* In a shape, E stands for a subexpression, O for an operator and F for a helper. */
static void write_expression(struct generator *generator, unsigned size, unsigned helpers) {
    if (size <= 1) {
        write_leaf(generator);
        return;
    }
    const char *shape = "(E O E)";
    if (size >= 8 && below(generator, 8) == 0)
        shape = "((E < E) ? E : E)";
    else if (size <= 8 && helpers && below(generator, 6) == 0)
        shape = "F(E, E)";
    unsigned part = size / (shape[1] == '(' ? 4 : 2);
    for (; *shape; shape++) {
        if (*shape == 'E')
            write_expression(generator, part, helpers);
        else if (*shape == 'O')
            fputc("++-*^"[below(generator, 5)], generator -> text);
        else if (*shape == 'F')
            fprintf(generator->text, "f%u", below(generator, helpers));
        else
            fputc(*shape, generator->text);
    }
}

static bool uses_recurrence(unsigned index) {
    return index % RECURRENCE_USER_EVERY == RECURRENCE_USER_EVERY - 1;
}

/* Most formulas are small and a few are large, as in real programs. */
static void write_formula(struct generator *generator, unsigned index) {
    unsigned size = 4U << below(generator, 1 + below(generator, 9));
    if (!uses_recurrence(index)) {
        write_expression(generator, size, HELPER_COUNT);
        return;
    }
    fprintf(generator->text, "(f%u(x, y) - ", FIRST_FORMULA - 1 - below(generator, 4));
    write_expression(generator, 4, HELPER_COUNT);
    fputc(')', generator->text);
}

static void write_function(struct generator *generator, unsigned index) {
    if (index < HELPER_COUNT)
        write_expression(generator, 4, index / 4);
    else if (index < FIRST_FORMULA)
        fprintf(generator->text, "(((f%u(x, y) * %u) ^ f%u(x, y)) + y)", index - 1,
                3 + 2 * below(generator, 40), index - 2);
    else
        write_formula(generator, index);
}

void program_generate(struct program *program, uint64_t seed) {
    struct generator generator = {.state = seed};
    for (unsigned index = 0; index < FUNCTION_COUNT; index++) {
        struct function *function = &program->functions[index];
        size_t length;
        generator.text = open_memstream(&function->source, &length);
        if (!generator.text)
            err(1, "cannot generate the program");
        write_function(&generator, index);
        if (fclose(generator.text) != 0)
            err(1, "cannot generate the program");
        snprintf(function->name, sizeof function->name, "f%u", index);
        bool is_hot = uses_recurrence(index) || (index >= FIRST_FORMULA && below(&generator, 2));
        function->level = is_hot ? 2 : 1;
    }
}

void program_free(struct program *program) {
    for (unsigned index = 0; index < FUNCTION_COUNT; index++)
        free(program->functions[index].source);
}
