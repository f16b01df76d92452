#include "relocate/live_flags.h"

#include "relocate/step.h"

// The ABI passes no flags between functions. Assembly sometimes does, and shows it by a comparison
// that nothing reads before the function is left.
static bool passes_flags(const struct flow *flow, size_t index) {
    while (index--) {
        const struct step *step = &flow->steps.items[index];
        if (!step_is_straight(step) || step->read_flags || step->written_flags)
            return step->is_comparison;
    }
    return false;
}

static uint16_t live_at(const struct flow *flow, uint32_t index) {
    return index == NO_INDEX ? 0 : flow->steps.items[index].live_flags;
}

static uint16_t live_after(const struct flow *flow, size_t index) {
    const struct step *step = &flow->steps.items[index];
    if (step->kind == STEP_INDIRECT_JUMP)
        return FLAGS_UNSURE;
    if (step_is_call(step) || step->kind == STEP_RETURN ||
        (step->kind == STEP_JUMP && step->destination == NO_INDEX))
        return passes_flags(flow, index) ? FLAGS_ALL : 0;
    if (step_is_straight(step) && step->next == NO_INDEX)
        return FLAGS_UNSURE;
    return live_at(flow, step->next) | live_at(flow, step->destination);
}

void live_flags_find(struct flow *flow) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t index = flow->steps.count; index--;) {
            struct step *step = &flow->steps.items[index];
            uint16_t live = step->read_flags | (live_after(flow, index) & ~step->written_flags);
            has_changed |= live != step->live_flags;
            step->live_flags = live;
        }
    }
}
