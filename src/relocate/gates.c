#include "relocate/gates.h"

#include "relocate/step.h"
#include "symbols/image_private.h"

enum {
    SHORT_SIZE = 2,
    LONG_SIZE = 5,
    SHORT_REACH = 127,
    FUNCTION_ALIGNMENT = 16,
};

// One part, with the padding after it.
struct ground {
    struct step *steps;
    uint32_t first, end;
    uint64_t address, size;
    bool *is_taken;
};

static uint64_t padding_after(const struct survey *survey, uint64_t end) {
    uint64_t size = -end % FUNCTION_ALIGNMENT;
    const uint8_t *bytes = image_bytes_at(survey->image, end, size);
    struct step filler;
    struct extent extent;
    for (uint64_t done = 0; bytes && done < size; done += filler.size)
        if (step_decode(bytes + done, size - done, end + done, &filler) ||
            (filler.kind != STEP_FILLER && bytes[done] != 0xcc) ||
            survey_find_extent(survey, end + done, &extent))
            return 0;
    crossing_array crossings = {0};
    survey_find_crossings(survey, end, size, &crossings);
    free(crossings.items);
    return bytes && !crossings.count ? size : 0;
}

static bool take(struct ground *ground, uint64_t address, uint64_t size) {
    uint64_t offset = address - ground->address;
    if (offset > ground->size || size > ground->size - offset ||
        memchr(ground->is_taken + offset, true, size))
        return false;
    memset(ground->is_taken + offset, true, size);
    return true;
}

// An unwinder looks at the byte before a return address, so any that lies within the call will do.
static bool take_short_jump(struct ground *ground, uint32_t index) {
    struct step *step = &ground->steps[index];
    if (take(ground, step->gate, SHORT_SIZE))
        return true;
    if (index == ground->first || !step_is_call(step - 1) || step->is_landing_pad || step->is_label)
        return false;
    step[-1].is_moved_call = true;
    step->gate = step->address - 1;
    return take(ground, step->gate, SHORT_SIZE);
}

static bool take_short_jumps_and_calls(struct ground *ground) {
    memset(ground->is_taken, false, ground->size);
    for (uint32_t index = ground->end; index-- > ground->first;)
        if (ground->steps[index].gate && !take_short_jump(ground, index))
            return false;
    for (uint32_t index = ground->first; index < ground->end; index++) {
        struct step *step = &ground->steps[index];
        if (step_is_call(step) && !step->is_moved_call)
            step->is_moved_call = !take(ground, step->address, step->size);
    }
    return true;
}

// The lowest room first, which leaves the most for the gates that follow.
static uint64_t take_nearby(struct ground *ground, uint64_t gate) {
    for (int distance = -SHORT_REACH; distance <= SHORT_REACH; distance++) {
        uint64_t address = gate + SHORT_SIZE + (uint64_t)(int64_t)distance;
        if (take(ground, address, LONG_SIZE))
            return address;
    }
    return 0;
}

// Returns a gate that found no room, or 0.
static uint64_t take_long_jumps(struct ground *ground, gate_array *gates) {
    size_t first = gates->count;
    for (uint32_t index = ground->first; index < ground->end; index++) {
        uint64_t gate = ground->steps[index].gate;
        if (gate) {
            bool fits = take(ground, gate + SHORT_SIZE, LONG_SIZE - SHORT_SIZE);
            ARRAY_PUSH(*gates, (struct gate){index, fits ? gate : 0});
        }
    }
    for (size_t index = first; index < gates->count; index++) {
        struct gate *gate = &gates->items[index];
        if (!gate->jump)
            gate->jump = take_nearby(ground, ground->steps[gate->step].gate);
        if (!gate->jump) {
            gates->count = first;
            return ground->steps[gate->step].gate;
        }
    }
    return 0;
}

static bool move_nearest_call(struct ground *ground, uint64_t gate) {
    struct step *nearest = NULL;
    uint64_t least = SHORT_REACH;
    for (uint32_t index = ground->first; index < ground->end; index++) {
        struct step *step = &ground->steps[index];
        uint64_t distance = step->address > gate ? step->address - gate : gate - step->address;
        if (step_is_call(step) && !step->is_moved_call && distance < least) {
            nearest = step;
            least = distance;
        }
    }
    if (nearest)
        nearest->is_moved_call = true;
    return nearest;
}

static bool place_in(struct ground *ground, gate_array *gates) {
    while (take_short_jumps_and_calls(ground)) {
        uint64_t crowded = take_long_jumps(ground, gates);
        if (!crowded)
            return true;
        if (!move_nearest_call(ground, crowded))
            break;
    }
    return false;
}

const char *gates_place(const struct survey *survey, struct flow *flow, gate_array *gates) {
    for (size_t index = 0; index < flow->parts.count; index++) {
        const struct copy_part *part = &flow->parts.items[index];
        struct ground ground = {.steps = flow->steps.items,
                                .first = index ? flow->part_ends.items[index - 1] : 0,
                                .end = flow->part_ends.items[index],
                                .address = part->address,
                                .size = part->size};
        const struct step *last = &ground.steps[ground.end - 1];
        if (!step_is_straight(last) && !step_is_conditional(last))
            ground.size += padding_after(survey, part->address + part->size);
        ground.is_taken = allocate_zeroed(ground.size, sizeof *ground.is_taken);
        bool is_placed = place_in(&ground, gates);
        free(ground.is_taken);
        if (!is_placed)
            return ground.size < LONG_SIZE ? "it is too short, and no padding follows it"
                                           : "it has no room for the jumps back from its calls";
    }
    return NULL;
}
