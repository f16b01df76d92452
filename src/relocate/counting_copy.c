#include "relocate/counting_copy.h"

#include "relocate/dispatch.h"
#include "relocate/generate.h"
#include "relocate/live_flags.h"
#include "relocate/parts.h"

enum {
    MOST_COUNTERS = INT32_MAX / WORD
};

struct relocator {
    struct survey survey;
};

struct relocator *relocator_create(const struct image *image) {
    struct relocator *relocator = allocate_zeroed(1, sizeof *relocator);
    survey_make(&relocator->survey, image);
    return relocator;
}

void relocator_destroy(struct relocator *relocator) {
    if (relocator)
        survey_free(&relocator->survey);
    free(relocator);
}

static const char *analyse(const struct survey *survey, uint64_t address, uint64_t size,
                           struct counting_copy *copy, gate_array *gates) {
    struct flow *flow = copy->flow;
    const char *refusal = parts_gather(survey, address, size, flow);
    if (!refusal)
        refusal = flow_connect(flow);
    if (refusal)
        return refusal;
    if (flow->rows.count && flow->columns.count + flow->steps.count > DISPATCH_MOST_ENTRIES)
        return "it has an indirect jump, and more than about 65,000 instructions";
    if (copy->first_counter + flow_counter_count(flow) > MOST_COUNTERS)
        return "it needs too many counters";
    live_flags_find(flow);
    return gates_place(survey, flow, gates);
}

static void describe(struct counting_copy *copy) {
    copy->counter_count = (uint32_t)flow_counter_count(copy->flow);
    copy->lowest = copy->flow->parts.items[0].address;
    ARRAY_EACH (part, copy->flow->parts) {
        ARRAY_PUSH(copy->parts, *part);
        if (part->address < copy->lowest)
            copy->lowest = part->address;
        if (part->address + part->size > copy->highest)
            copy->highest = part->address + part->size;
    }
}

const char *counting_copy_make(struct relocator *relocator, uint64_t address, uint64_t size,
                               uint32_t first_counter, struct counting_copy *copy) {
    *copy = (struct counting_copy){.first_counter = first_counter,
                                   .flow = allocate_zeroed(1, sizeof *copy->flow)};
    gate_array gates = {0};
    const char *refusal = analyse(&relocator->survey, address, size, copy, &gates);
    if (refusal) {
        counting_copy_free(copy);
    } else {
        describe(copy);
        generate_copy(copy, &gates);
    }
    free(gates.items);
    return refusal;
}

void counting_copy_free(struct counting_copy *copy) {
    free(copy->parts.items);
    free(copy->bytes.items);
    free(copy->fixups.items);
    free(copy->patches.items);
    free(copy->aliases.items);
    flow_free(copy->flow);
    *copy = (struct counting_copy){0};
}
