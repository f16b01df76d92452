/* The language, and the steps from its text to machine code. Any failure ends the program.
 *
 * A function is one expression over two unsigned 64-bit parameters, and calls only earlier ones:
 *     x    y    42    f7(E, E)    (E + E)    (E ? E : E)       with + - * ^ < as operators */
#ifndef JIT_H
#define JIT_H

#include <stdint.h>

#include "arena.h"

enum {
    FUNCTION_COUNT = 300
};

typedef uint64_t machine_code(uint64_t x, uint64_t y);

struct function {
    char name[16];
    char *source;
    int level; /* of optimisation: 1 or 2 */
    machine_code *code;
    struct usage peak;
    size_t arenas_created;
};

struct program {
    struct function functions[FUNCTION_COUNT];
};

enum kind {
    CONSTANT,
    PARAMETER,
    CALL,
    OPERATOR,
    CHOICE,
};

struct node {
    enum kind kind;
    unsigned count;
    uint64_t number; /* a constant's value, a parameter's or callee's index, an operator's sign */
    void *emitted;   /* the back end's value for it */
    struct node *operands[];
};

struct node *node_create(struct arena *arena, enum kind kind, uint64_t number);

void program_generate(struct program *program, uint64_t seed);
void program_free(struct program *program);

/* Trusts its input, which is the generator's. */
struct node *parse(struct arena *arena, const char *source);

uint64_t apply_operator(uint64_t sign, uint64_t left, uint64_t right);
uint64_t interpret(struct node *const *bodies, const struct node *node, uint64_t x, uint64_t y);

/* The passes, in order. The first builds a tree in `graph`, and the last makes its nodes shared. */
struct node *inline_calls(const struct program *program, const struct node *body, int level,
                          struct arena *syntax, struct arena *graph);
struct node *fold_constants(struct node *root, struct arena *graph);
struct node *share_subexpressions(struct node *root, struct segment_cache *cache);

/* One for each compiling thread. It owns the code that it makes. */
struct backend;
void backend_initialize(void);
struct backend *backend_create(const struct program *program);
machine_code *backend_compile(struct backend *backend, const struct function *function,
                              struct node *root);
void backend_destroy(struct backend *backend);

/* Returns an LLVM module that holds the one function. */
struct LLVMOpaqueContext;
struct LLVMOpaqueModule *emit_module(struct LLVMOpaqueContext *context,
                                     const struct program *program, const char *name,
                                     struct node *root);

void compile(struct backend *backend, const struct program *program, struct function *function);

#endif
