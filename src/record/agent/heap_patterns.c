#include "record/agent/heap_patterns.h"

#include "record/code/jits.h"

struct changing_stack {
    size_t count;
    uint64_t frames[]; // innermost first
};

void heap_patterns_clear(struct heap_patterns *patterns) {
    for (size_t number = 0; patterns->changing && number < WIRE_PATTERN_COUNT; number++)
        free(patterns->changing[number]);
    free(patterns->changing);
    free(patterns->all);
    free(patterns->named.items);
    free(patterns->history.nodes.items);
    *patterns = (struct heap_patterns){0};
}

static void set_class(struct heap_pattern *pattern, struct ledger *ledger, ledger_index class) {
    struct ledger_class *classes = ledger->classes.items;
    if (pattern->class)
        classes[pattern->class].pins--;
    classes[class].pins++;
    *pattern = (struct heap_pattern){class, classes[class].key.context};
}

static struct changing_stack *copy_stack(const struct stack_history *history) {
    size_t count = history->nodes.count;
    struct changing_stack *stack = allocate_resized(NULL, 1 + count, sizeof *stack->frames);
    stack->count = count;
    for (size_t index = 0; index < count; index++)
        stack->frames[index] = history->nodes.items[count - 1 - index].frame;
    return stack;
}

void heap_patterns_set(struct heap_patterns *patterns, struct process *process, size_t number,
                       ledger_index class, const struct stack_history *changing) {
    if (!patterns->all)
        patterns->all = allocate_zeroed(WIRE_PATTERN_COUNT, sizeof *patterns->all);
    if (changing && !patterns->changing)
        patterns->changing = allocate_zeroed(WIRE_PATTERN_COUNT, sizeof(struct changing_stack *));
    set_class(&patterns->all[number], &process->ledger, class);
    if (patterns->changing) {
        free(patterns->changing[number]);
        patterns->changing[number] = changing ? copy_stack(changing) : NULL;
    }
    // Most are never used again, and so need not be listed as named.
    if (changing)
        patterns->all[number].context = 0;
}

uint64_t heap_patterns_update(struct heap_patterns *patterns, struct process *process) {
    if (!patterns->changing)
        return UINT64_MAX;
    // An address that no file lists yet may get another location in any round.
    uint64_t version = stacks_code_version(process) + process->recording->round;
    if (version != patterns->version) {
        ARRAY_EACH (number, patterns->named)
            patterns->all[*number].context = 0;
        patterns->named.count = 0;
        patterns->version = version;
    }
    return jits_next_replacement(process->code.jits);
}

static uint32_t name_again(struct stack_history *history, struct process *process,
                           const struct changing_stack *stack) {
    size_t kept = 0;
    while (kept < history->nodes.count && kept < stack->count &&
           history->nodes.items[kept].frame == stack->frames[stack->count - 1 - kept])
        kept++;
    return stacks_of_call(process, history, kept, stack->frames, stack->count - kept);
}

ledger_index heap_patterns_class(struct heap_patterns *patterns, struct thread *thread,
                                 size_t number) {
    struct heap_pattern *pattern = patterns->all ? &patterns->all[number] : NULL;
    if (!pattern || !pattern->class)
        return 0;
    if (pattern->context == thread_context(thread))
        return pattern->class;
    struct ledger *ledger = &thread->process->ledger;
    struct trace_class key = ledger->classes.items[pattern->class].key;
    key.context = thread->context;
    if (!pattern->context && patterns->changing && patterns->changing[number]) {
        key.stack = name_again(&patterns->history, thread->process, patterns->changing[number]);
        ARRAY_PUSH(patterns->named, (uint32_t)number);
    }
    set_class(pattern, ledger, ledger_find(ledger, &key, ACCOUNT_PROCESS));
    return pattern->class;
}
