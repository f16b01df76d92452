#include "query/stacks/call_tree.h"

#include "query/stacks/chart.h"
#include "query/stacks/frame_roles.h"
#include "query/stacks/profile.h"

enum {
    // Reversed stacks share little, so their tree can be quadratic in the size of the file.
    MOST_REVERSED_NODES = 1 << 24
};

struct tree_builder {
    const struct trace *trace;
    bool by_lines, has_wakers;
    bool merges_no_stacks; // each gets a node of its own, so none need be looked for
    struct draft_tree draft;
    struct interner names;
    uint32_t *frame_names;     // by frame, once needed
    uint8_t *roles;            // likewise, plus one; NULL to show internals
    struct map positions;      // by process node and stack, so that a shared prefix is walked once
    uint32_t *plain_positions; // in its place where there are no processes or plumbing: by stack
    ARRAY(uint32_t) pending;   // stacks without a node yet, innermost first
};

static enum call_node_type node_type(uint32_t frame_type) {
    static const enum call_node_type types[] = {
        [FRAME_NATIVE] = NODE_NATIVE,   [FRAME_INLINED] = NODE_INLINED,
        [FRAME_KERNEL] = NODE_KERNEL,   [FRAME_JIT] = NODE_JIT,
        [FRAME_SCOPE] = NODE_SCOPE,     [FRAME_MARKER] = NODE_MARKER,
        [FRAME_UNNAMED] = NODE_UNNAMED, [FRAME_PROCESS] = NODE_PROCESS};
    return frame_type < COUNT_OF(types) ? types[frame_type] : NODE_NATIVE;
}

static const char *name_or_unknown(const struct trace *trace, trace_string name) {
    const char *text = trace_text(trace, name);
    return *text ? text : MARKER_UNKNOWN;
}

static uint32_t name_frame(struct tree_builder *builder, const struct trace_frame *frame) {
    const char *function = name_or_unknown(builder->trace, frame->function);
    if (!builder->by_lines || !frame->line)
        return interner_add(&builder->names, function);
    const char *file = basename(trace_text(builder->trace, frame->file));
    char *text = allocate_format("%s (%s:%u)", function, file, frame->line);
    uint32_t name = interner_add(&builder->names, text);
    free(text);
    return name;
}

// Where a stack has got to. Plumbing gets a node only where a stack ends in it, so that the
// runtime's own time stays visible.
struct position {
    uint32_t node;
    uint32_t plumbing; // the latest function of it since the node, or zero
};

static uint32_t add_frame(struct tree_builder *builder, uint32_t node, uint32_t number) {
    const struct trace_frame *frame = &builder->trace->frames.items[number];
    if (!builder->frame_names[number])
        builder->frame_names[number] = name_frame(builder, frame);
    struct draft_node like = {node, builder->frame_names[number], number, node_type(frame->type), 0,
                              0};
    return builder->merges_no_stacks ? draft_tree_new_child(&builder->draft, like)
                                     : draft_tree_child(&builder->draft, like);
}

// Then no two of a trace's stacks have the same names.
static bool has_distinct_names(struct tree_builder *builder) {
    const struct trace *trace = builder->trace;
    for (uint32_t number = 1; number < trace->frames.count; number++) {
        builder->frame_names[number] = name_frame(builder, &trace->frames.items[number]);
        if (builder->frame_names[number] != number)
            return false;
    }
    return true;
}

static enum julia_role role_of(struct tree_builder *builder, uint32_t number) {
    if (!builder->roles)
        return JULIA_NONE;
    if (!builder->roles[number])
        builder->roles[number] =
            1 + julia_frame_role(builder->trace, &builder->trace->frames.items[number]);
    return builder->roles[number] - 1;
}

// A top-level statement has a frame, and so has the line in it that is running.
static bool refines(const struct tree_builder *builder, uint32_t node, uint32_t number) {
    const struct trace_frame *frames = builder->trace->frames.items;
    const struct trace_frame *outer = &frames[builder->draft.nodes.items[node].frame];
    return builder->roles && julia_frame_is_top_level(builder->trace, &frames[number]) &&
           julia_frame_is_top_level(builder->trace, outer) &&
           (outer->file == frames[number].file ||
            !julia_frame_is_statement(builder->trace, &frames[number]));
}

static struct position add_location(struct tree_builder *builder, uint32_t root,
                                    struct position position, uint32_t stack) {
    const struct trace *trace = builder->trace;
    struct trace_frame_range range = trace->frames_of[trace->stacks.items[stack].location];
    bool skips_first = builder->roles && julia_stack_has_stray_line(trace, stack);
    if (skips_first)
        position.plumbing = 0;
    for (uint32_t number = range.first + skips_first; number < range.first + range.count;
         number++) {
        enum julia_role role = role_of(builder, number);
        uint32_t type = trace->frames.items[number].type;
        if (role == JULIA_LAUNCHER)
            position.node = root;
        if (role >= JULIA_PLUMBING && type != FRAME_INLINED)
            position.plumbing = number;
        if (role >= JULIA_PLUMBING && type == FRAME_NATIVE)
            break; // what was inlined into it is part of it
        if (role >= JULIA_PLUMBING)
            continue;
        if (refines(builder, position.node, number))
            position.node = builder->draft.nodes.items[position.node].parent;
        position = (struct position){add_frame(builder, position.node, number), 0};
    }
    return position;
}

static struct position recall(const struct tree_builder *builder, uint32_t root, uint32_t stack) {
    if (builder->plain_positions)
        return (struct position){builder->plain_positions[stack], 0};
    uint64_t known = map_get(&builder->positions, map_pair(root, stack));
    return (struct position){(uint32_t)(known >> 32), (uint32_t)known};
}

static void remember(struct tree_builder *builder, uint32_t root, uint32_t stack,
                     struct position position) {
    if (builder->plain_positions)
        builder->plain_positions[stack] = position.node;
    else
        map_put(&builder->positions, map_pair(root, stack),
                map_pair(position.node, position.plumbing));
}

static uint32_t add_stack(struct tree_builder *builder, uint32_t root, uint32_t stack) {
    const struct trace_stack *stacks = builder->trace->stacks.items;
    struct position position = {root, 0};
    for (; stack; stack = stacks[stack].parent) {
        struct position known = recall(builder, root, stack);
        if (known.node) {
            position = known;
            break;
        }
        ARRAY_PUSH(builder->pending, stack);
    }
    while (builder->pending.count) {
        stack = builder->pending.items[--builder->pending.count];
        position = add_location(builder, root, position, stack);
        remember(builder, root, stack, position);
    }
    return position.plumbing ? add_frame(builder, position.node, position.plumbing) : position.node;
}

static uint32_t add_text(struct tree_builder *builder, uint32_t parent, trace_string text,
                         enum call_node_type type) {
    uint32_t name = interner_add(&builder->names, name_or_unknown(builder->trace, text));
    return draft_tree_child(&builder->draft,
                            (struct draft_node){.parent = parent, .name = name, .type = type});
}

// The waker's stack grows under a root that never gets a weight, and so is not in the finished
// tree. From there it is copied innermost first, so that it meets the wait at the call that woke
// it.
static uint32_t add_waker(struct tree_builder *builder, uint32_t node,
                          const struct profile_entry *entry) {
    struct draft_tree *draft = &builder->draft;
    uint32_t root = draft_tree_child(draft, (struct draft_node){.type = NODE_PROCESS});
    uint32_t source = add_stack(builder, root, entry->waker);
    bool collapses_recursion = draft->collapses_recursion;
    draft->collapses_recursion = false; // both stacks may have the same functions
    char *title = allocate_format(
        "[woken by %s]", entry->detail ? trace_text(builder->trace, entry->detail) : "a thread");
    node = draft_tree_child(draft, (struct draft_node){.parent = node,
                                                       .name = interner_add(&builder->names, title),
                                                       .type = NODE_MARKER});
    for (; source != root; source = draft->nodes.items[source].parent) {
        struct draft_node like = draft->nodes.items[source];
        like.parent = node;
        node = draft_tree_child(draft, like);
    }
    draft->collapses_recursion = collapses_recursion;
    free(title);
    return node;
}

// Returns its node.
static uint32_t add_entry(struct tree_builder *builder, const struct profile_entry *entry) {
    const struct trace *trace = builder->trace;
    trace_string program = trace->processes.items[context_process(trace, entry->context)].name;
    uint32_t root = trace_is_imported(trace) ? 0 : add_text(builder, 0, program, NODE_PROCESS);
    uint32_t node = add_stack(builder, root, entry->stack);
    if (entry->label)
        node = add_text(builder, node, entry->label, NODE_LABEL);
    if (builder->has_wakers && (entry->waker || entry->detail))
        node = add_waker(builder, node, entry);
    draft_tree_weigh(&builder->draft, node, entry->value, entry->count);
    return node;
}

static bool reverse(struct draft_tree *draft, struct error *error) {
    struct draft_tree reversed = draft_tree_make(draft->trace, false);
    const struct draft_node *nodes = draft->nodes.items;
    bool fits = true;
    for (uint32_t leaf = 1; fits && leaf < draft->nodes.count; leaf++) {
        if (!nodes[leaf].self && !nodes[leaf].count)
            continue;
        uint32_t node = 0;
        for (uint32_t caller = leaf; caller; caller = nodes[caller].parent) {
            struct draft_node like = nodes[caller];
            like.parent = node;
            node = draft_tree_child(&reversed, like);
        }
        draft_tree_weigh(&reversed, node, nodes[leaf].self, nodes[leaf].count);
        fits = reversed.nodes.count <= MOST_REVERSED_NODES;
    }
    draft_tree_clear(draft);
    *draft = reversed;
    return fits || error_set(error,
                             "the reversed tree has more than %s frames; add --collapse-recursion "
                             "or select less",
                             quantity_format(MOST_REVERSED_NODES, QUANTITY_COUNT).text);
}

bool call_tree_make(struct call_tree *tree, const struct profile *profile,
                    const struct tree_shape *shape, struct error *error) {
    const struct trace *trace = profile->trace;
    *tree = (struct call_tree){.unit = profile->unit, .counted = profile->counted};
    struct tree_builder builder = {
        .trace = trace,
        .by_lines = shape->lines,
        .has_wakers = shape->wakers && strcmp(profile->kind, KIND_OFF_CPU) == 0,
        .draft = draft_tree_make(trace, shape->collapse_recursion),
        .frame_names = allocate_zeroed(trace->frames.count, sizeof *builder.frame_names),
    };
    if (trace_is_imported(trace))
        builder.plain_positions = allocate_zeroed(trace->stacks.count, sizeof(uint32_t));
    else if (!shape->internals)
        builder.roles = allocate_zeroed(trace->frames.count, 1);
    builder.merges_no_stacks =
        builder.plain_positions && !shape->collapse_recursion && has_distinct_names(&builder);
    ARRAY(uint32_t) leaves = {0};
    ARRAY_EACH (entry, profile->entries) {
        uint32_t leaf = add_entry(&builder, entry);
        if (shape->chart)
            ARRAY_PUSH(leaves, leaf);
    }
    map_clear(&builder.positions);
    free(builder.plain_positions);
    free(builder.roles);
    bool made = shape->chart || !shape->reverse || reverse(&builder.draft, error);
    map_clear(&builder.draft.children);
    if (shape->chart)
        made = chart_finish(&builder.draft, &builder.names, leaves.items, profile, shape->reverse,
                            tree, error);
    else if (made)
        draft_tree_finish(&builder.draft, &builder.names, tree);
    draft_tree_clear(&builder.draft);
    interner_clear(&builder.names);
    free(leaves.items);
    free(builder.frame_names);
    free(builder.pending.items);
    return made;
}

void call_tree_clear(struct call_tree *tree) {
    free(tree->nodes);
    free(tree->leads);
    arena_clear(&tree->text);
    *tree = (struct call_tree){0};
}

struct stack_namer {
    struct tree_builder builder;
    text_array names;
};

struct stack_namer *stack_namer_make(const struct trace *trace) {
    struct stack_namer *namer = allocate_zeroed(1, sizeof *namer);
    namer->builder = (struct tree_builder){
        .trace = trace,
        .draft = draft_tree_make(trace, false),
        .frame_names = allocate_zeroed(trace->frames.count, sizeof(uint32_t)),
        .roles = allocate_zeroed(trace->frames.count, 1),
    };
    return namer;
}

const text_array *stack_namer_names(struct stack_namer *namer, uint32_t stack) {
    struct tree_builder *builder = &namer->builder;
    uint32_t leaf = add_stack(builder, 0, stack);
    const struct draft_node *nodes = builder->draft.nodes.items;
    namer->names.count = 0;
    for (uint32_t node = leaf; node; node = nodes[node].parent)
        ARRAY_PUSH(namer->names, interner_text(&builder->names, nodes[node].name));
    return &namer->names;
}

void stack_namer_free(struct stack_namer *namer) {
    if (!namer)
        return;
    struct tree_builder *builder = &namer->builder;
    draft_tree_clear(&builder->draft);
    interner_clear(&builder->names);
    map_clear(&builder->positions);
    free(builder->frame_names);
    free(builder->roles);
    free(builder->pending.items);
    free(namer->names.items);
    free(namer);
}
