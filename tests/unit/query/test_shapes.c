// Call trees and sites, from stacks that are written out.
#include "fixtures/builder.h"
#include "fixtures/testing.h"
#include "query/stacks/call_tree.h"
#include "query/stacks/sites.h"

#include <inttypes.h>
#include <stdio.h>

struct shaped {
    struct trace *trace;
    struct call_tree tree;
    struct sites sites;
};

static struct shaped shape_trace(struct trace *trace, struct query query) {
    struct error error;
    struct selection selection;
    struct profile profile;
    struct shaped shaped = {.trace = trace};
    assert_true(selection_make(&selection, trace, &query.filter, &error));
    assert_true(profile_make(&profile, &selection, &query, &error));
    assert_true(call_tree_make(&shaped.tree, &profile, &query.shape, &error));
    shaped.sites = sites_make(&profile);
    profile_clear(&profile);
    selection_clear(&selection);
    return shaped;
}

// The stacks weigh 1, 2, 4 and so on, so a sum tells which of them are in it.
static struct shaped shape_stacks(const char *const *stacks, struct tree_shape shape) {
    struct builder builder = builder_start();
    uint32_t context = builder_process(&builder, 1, "p", "p", 0, MS);
    for (uint64_t weight = 1; *stacks; weight *= 2)
        builder_sample(&builder, 0, context, *stacks++, weight);
    return shape_trace(builder_trace(&builder, MS), (struct query){.shape = shape});
}

#define STACKS(...) ((const char *[]){__VA_ARGS__, NULL})

static void clear(struct shaped *shaped) {
    call_tree_clear(&shaped->tree);
    sites_clear(&shaped->sites);
    trace_close(shaped->trace);
}

static void check_links(const struct call_tree *tree, uint32_t number) {
    const struct call_node *node = &tree->nodes[number];
    uint64_t total = node->self;
    uint32_t child = number + 1;
    for (; child < node->end; child = tree->nodes[child].end) {
        assert_int_equal(tree->nodes[child].parent, number);
        assert_int_equal(tree->nodes[child].depth, node->depth + 1);
        total += tree->nodes[child].total;
    }
    assert_int_equal(child, node->end);
    assert_int_equal(total, node->total);
}

// `expected` has each node below the root as DEPTH NAME=TOTAL.
static void assert_tree(struct shaped shaped, const char *expected) {
    char text[1024] = "";
    size_t used = 0;
    for (uint32_t number = 0; number < shaped.tree.node_count; number++) {
        const struct call_node *node = &shaped.tree.nodes[number];
        check_links(&shaped.tree, number);
        if (number)
            used += (size_t)snprintf(text + used, sizeof text - used, "%s%u%s=%" PRIu64,
                                     used ? " " : "", node->depth, node->name, node->total);
    }
    assert_string_equal(text, expected);
    clear(&shaped);
}

static void siblings_are_merged_by_name_and_sorted(void **state) {
    (void)state;
    const char **stacks = STACKS("m@m.c:9;z", "m@m.c:4>a@a.h:1", "m@m.c:5;a@a.h:2;b", "");
    struct shaped shaped = shape_stacks(stacks, (struct tree_shape){0});
    assert_int_equal(shaped.tree.nodes[1].type, NODE_PROCESS);
    assert_int_equal(shaped.tree.nodes[2].line, 4);
    assert_int_equal(shaped.tree.nodes[2].count, 3);
    assert_int_equal(shaped.tree.nodes[3].type, NODE_NATIVE);
    assert_int_equal(shaped.tree.depth, 4);
    assert_tree(shaped, "1p=15 2m=7 3a=6 4b=4 3z=1");
}

static void lines_split_functions(void **state) {
    (void)state;
    assert_tree(shape_stacks(STACKS("m@/s/m.c:9;z", "m@/s/m.c:4", "m@/s/m.c:9"),
                             (struct tree_shape){.lines = true}),
                "1p=7 2m (m.c:4)=2 2m (m.c:9)=5 3z=1");
}

static void reversal_starts_from_the_leaves(void **state) {
    (void)state;
    assert_tree(shape_stacks(STACKS("a;c", "b>c", "a"), (struct tree_shape){.reverse = true}),
                "1a=4 2p=4 1c=3 2a=1 3p=1 2b=2 3p=2");
}

static void recursion_returns_to_the_first_call(void **state) {
    (void)state;
    const char **stacks = STACKS("a;a;a;x", "a;b;a;b;x", "a;b;a", "p;p");
    assert_tree(shape_stacks(stacks, (struct tree_shape){.collapse_recursion = true}),
                "1p=15 2a=7 3b=2 4x=2 3x=1 2p=8");
    assert_tree(shape_stacks(STACKS("a;b;a;b"),
                             (struct tree_shape){.collapse_recursion = true, .reverse = true}),
                "1b=1 2a=1 3p=1");
}

static struct trace *trace_of_spans(void) {
    struct builder builder = builder_start();
    builder_process(&builder, 1, "p", "p", 0, 1000);
    uint32_t scope = builder_stack(&builder, "%outer;%inner");
    uint32_t context = builder_row(&builder, TABLE_CONTEXTS, trace_context, 1, 1, scope, 1);
    struct trace_event span = {100,
                               200,
                               context,
                               builder_stack(&builder, "f"),
                               200,
                               1,
                               .label = builder_text(&builder, "f")};
    trace_writer_event(builder.writer, builder_kind(&builder, "wait", "nanoseconds", SHAPE_SPAN),
                       &span);
    span.weight = 4096;
    trace_writer_event(builder.writer, builder_kind(&builder, "disk", "bytes", SHAPE_SPAN), &span);
    return builder_trace(&builder, 1000);
}

static void any_kind_has_labels_scopes_weights_and_ranges(void **state) {
    (void)state;
    static const struct {
        struct query query;
        const char *tree;
    } cases[] = {
        {{"wait", .shape.collapse_recursion = true}, "1p=200 2f=200 3f=200"},
        {{"wait", .frames = FRAMES_SCOPES}, "1p=200 2outer=200 3inner=200 4f=200"},
        {{"wait", .weight = WEIGHT_COUNT}, "1p=1 2f=1 3f=1"},
        {{"wait", .filter = {.from = 150, .to = {true, 180}}}, "1p=30 2f=30 3f=30"},
        {{"wait", .filter.from = 300}, ""},
        {{"wait", .filter.to = {true, 100}}, ""},
        {{"disk", .filter.to = {true, 101}}, "1p=4096 2f=4096 3f=4096"},
        {{"disk", .filter.from = 101}, ""},
        {{"disk", .weight = WEIGHT_TIME}, "1p=200 2f=200 3f=200"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        assert_tree(shape_trace(trace_of_spans(), cases[index].query), cases[index].tree);
}

static void a_very_deep_stack_needs_no_recursion(void **state) {
    (void)state;
    struct builder builder = builder_start();
    uint32_t stack = builder_stack(&builder, "f");
    for (int depth = 1; depth < 300000; depth++)
        stack = trace_writer_stack(builder.writer, stack, 1);
    for (int twice = 0; twice < 2; twice++)
        trace_writer_event(builder.writer, builder.cpu,
                           &(struct trace_event){.stack = stack, .weight = UINT64_MAX - 1});
    struct shaped shaped =
        shape_trace(builder_trace(&builder, 1), (struct query){.shape.reverse = true});
    assert_int_equal(shaped.tree.depth, 300001);
    assert_true(shaped.tree.nodes[0].total == UINT64_MAX);
    clear(&shaped);
}

static void a_site_is_the_innermost_frame_of_the_users_code(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"main;user;/lib/libc.so.6!memcpy;[kernel]", "user"},
        {"main;/lib/libc.so.6!qsort;compare", "compare"},
        {"main;/lib/libcrypto.so.3!sha", "sha"},
        {"user@/s/u.cc:1>push_back@/usr/include/c++/12/vector:9", "user"},
        {"user;grow@/opt/gcc/include/c++/13/bits/vector.tcc:9", "user"},
        {"user;void std::swap(int&, int&)", "user"},
        {"main;std::string describe(std::string)", "std::string describe(std::string)"},
        {"user;grow@/rustc/0123/library/alloc/src/raw_vec.rs:9", "user"},
        {"user;/bin/rustc!malloc;/bin/rustc!_rjem_je_malloc_default", "user"},
        {"user;/lib/libstdc++.so.6!?libstdc++.so.6+0x10;/lib/libmimalloc.so.2!x", "user"},
        {"user;[vdso]!clock_gettime", "user"},
        {"user;[wick];unwind;/lib/libc.so.6!memcpy", "[wick]"},
        {"_start;/lib/ld-linux-x86-64.so.2!relocate>lookup", "lookup"},
        {"[truncated];/lib/libc.so.6!read;[kernel]", "[kernel]"},
        {"", "[unknown]"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        struct shaped shaped = shape_stacks(STACKS(cases[index][0]), (struct tree_shape){0});
        assert_int_equal(shaped.sites.rows.count, 1);
        assert_string_equal(shaped.sites.rows.items[0].function, cases[index][1]);
        clear(&shaped);
    }
}

static void assert_sites(const char *stack, const char *of_memory, const char *of_cpu) {
    struct builder builder = builder_start();
    uint32_t context = builder_process(&builder, 1, "p", "p", 0, MS);
    builder_change(&builder, 0, builder_class(&builder, context, stack, 8), 8, 1);
    struct shaped memory =
        shape_trace(builder_trace(&builder, MS), (struct query){.kind = KIND_ALLOC});
    struct shaped cpu = shape_stacks(STACKS(stack), (struct tree_shape){0});
    assert_string_equal(memory.sites.rows.items[0].function, of_memory);
    assert_string_equal(cpu.sites.rows.items[0].function, of_cpu);
    clear(&memory);
    clear(&cpu);
}

static void a_wrapper_is_the_site_of_its_time_but_not_of_memory(void **state) {
    (void)state;
    assert_sites("user;xstrdup;xmalloc", "user", "xmalloc");
    assert_sites("user>xcalloc", "user", "xcalloc");
    assert_sites("user;xrealloc.part.0", "user", "xrealloc.part.0");
    assert_sites("user;ggc_internal_cleared_alloc(unsigned long);alloc_page", "user", "alloc_page");
    assert_sites("user;llvm::allocate_buffer(int, int)", "user", "llvm::allocate_buffer(int, int)");
    assert_sites("user;PyObject_Malloc;pymalloc_alloc", "user", "pymalloc_alloc");
    assert_sites("user;xmalloc_failed", "xmalloc_failed", "xmalloc_failed");
    assert_sites("user;allocate_registers", "allocate_registers", "allocate_registers");
    assert_sites("g_malloc", "g_malloc", "g_malloc");
}

static void sites_add_up_by_line_largest_first(void **state) {
    (void)state;
    struct shaped shaped =
        shape_stacks(STACKS("f@f.c:2", "a;/x!f@f.c:1", "b>f@f.c:1"), (struct tree_shape){0});
    assert_int_equal(shaped.sites.rows.count, 2);
    const struct site *first = shaped.sites.rows.items;
    assert_int_equal(first->line, 1);
    assert_int_equal(first->value, 6);
    assert_int_equal(first->count, 2);
    clear(&shaped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(siblings_are_merged_by_name_and_sorted),
        cmocka_unit_test(lines_split_functions),
        cmocka_unit_test(reversal_starts_from_the_leaves),
        cmocka_unit_test(recursion_returns_to_the_first_call),
        cmocka_unit_test(any_kind_has_labels_scopes_weights_and_ranges),
        cmocka_unit_test(a_very_deep_stack_needs_no_recursion),
        cmocka_unit_test(a_site_is_the_innermost_frame_of_the_users_code),
        cmocka_unit_test(a_wrapper_is_the_site_of_its_time_but_not_of_memory),
        cmocka_unit_test(sites_add_up_by_line_largest_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
