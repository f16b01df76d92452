#include "relocate/parts.h"

#include "relocate/landing_pads.h"
#include "relocate/step.h"
#include "symbols/image_private.h"
#include "unwind/cursor.h"

#include <sys/syscall.h>

enum {
    MOST_PARTS = 64,
    MOST_BYTES = 16 << 20,
    MOST_TABLE_ENTRIES = 1 << 16,
    SYSTEM_CALL_SET_UP = 8, // instructions
};

struct gathering {
    const struct survey *survey;
    struct flow *flow;
    crossing_array crossings;
    bool has_indirect_jump;
    const char *refusal;
};

static void refuse(struct gathering *gathering, const char *reason) {
    if (!gathering->refusal)
        gathering->refusal = reason;
}

static bool contains(const struct flow *flow, uint64_t address) {
    return flow_find_part(flow, address) != NO_INDEX;
}

static void add_part(struct gathering *gathering, uint64_t address, uint64_t size) {
    struct flow *flow = gathering->flow;
    const uint8_t *bytes = image_bytes_at(gathering->survey->image, address, size);
    if (!bytes || !size)
        refuse(gathering, "its address or size is unknown");
    if (size > MOST_BYTES || flow->parts.count == MOST_PARTS)
        refuse(gathering, "it is too large");
    ARRAY_EACH (part, flow->parts)
        if (part->address < address + size && address < part->address + part->size)
            refuse(gathering, "its parts overlap");
    struct step step;
    for (uint64_t done = 0; !gathering->refusal && done < size; done += step.size) {
        refuse(gathering, step_decode(bytes + done, size - done, address + done, &step));
        ARRAY_PUSH(flow->steps, step);
        gathering->has_indirect_jump |= step.kind == STEP_INDIRECT_JUMP;
    }
    if (gathering->refusal)
        return;
    ARRAY_PUSH(flow->parts, (struct copy_part){address, size, bytes});
    ARRAY_PUSH(flow->part_ends, (uint32_t)flow->steps.count);
}

static bool is_entered_by_others(struct gathering *gathering, const struct extent *extent) {
    survey_find_crossings(gathering->survey, extent->address, extent->size, &gathering->crossings);
    ARRAY_EACH (crossing, gathering->crossings)
        if (!contains(gathering->flow, crossing->source))
            return true;
    return false;
}

// An entry of the PLT jumps through memory at once.
static bool is_linker_stub(const struct image *image, uint64_t address,
                           const struct extent *extent) {
    uint64_t size = extent->address + extent->size - address;
    const uint8_t *bytes = image_bytes_at(image, address, size);
    struct step step;
    for (uint64_t done = 0; bytes && done < size; done += step.size)
        if (step_decode(bytes + done, size - done, address + done, &step) ||
            step.kind != STEP_FILLER)
            return step.kind == STEP_INDIRECT_JUMP && step.displacement_offset;
    return false;
}

// A cold part without a name begins with a frame, or is entered in its middle, and by no one else.
static void follow_jump(struct gathering *gathering, uint64_t target) {
    const struct survey *survey = gathering->survey;
    struct extent extent;
    if (contains(gathering->flow, target) || !survey_find_extent(survey, target, &extent))
        return;
    if (extent.name_hash ? extent.is_cold
                         : (target != extent.address || survey_is_cold(survey, &extent)) &&
                               !is_linker_stub(survey->image, target, &extent) &&
                               !is_entered_by_others(gathering, &extent))
        add_part(gathering, extent.address, extent.size);
}

static bool add_label(struct gathering *gathering, uint64_t address) {
    uint32_t step = flow_find_step(gathering->flow, address);
    if (step != NO_INDEX)
        gathering->flow->steps.items[step].is_label = true;
    return step != NO_INDEX;
}

// A case of a switch may be all that leads to the cold part.
static bool add_table_entry(struct gathering *gathering, uint64_t address) {
    const struct survey *survey = gathering->survey;
    struct extent extent;
    if (gathering->has_indirect_jump && !contains(gathering->flow, address) &&
        survey_find_extent(survey, address, &extent) && survey_is_cold(survey, &extent) &&
        survey_may_own(survey, gathering->flow->parts.items[0].address, &extent) &&
        !is_entered_by_others(gathering, &extent))
        add_part(gathering, extent.address, extent.size);
    return add_label(gathering, address);
}

// A table holds addresses, or distances from its own start. It is taken to end with the first entry
// that leads elsewhere.
static void read_table(struct gathering *gathering, uint64_t table, unsigned width) {
    for (uint64_t index = 0; index < MOST_TABLE_ENTRIES; index++) {
        const uint8_t *bytes =
            image_bytes_at(gathering->survey->image, table + index * width, width);
        if (!bytes)
            return;
        struct cursor entry = cursor_at(bytes, width, 0);
        uint64_t value = (uint64_t)cursor_signed(&entry, width);
        if (!add_table_entry(gathering, width == sizeof(uint64_t) ? value : table + value))
            return;
    }
}

// Code that takes the address of a label may hand it out, as __builtin_setjmp does.
static void follow_address(struct gathering *gathering, uint64_t address) {
    if (add_label(gathering, address)) {
        gathering->flow->steps.items[flow_find_step(gathering->flow, address)].gate = address;
    } else if (address) {
        read_table(gathering, address, sizeof(int32_t));
        read_table(gathering, address, sizeof(uint64_t));
    }
}

static void follow_steps(struct gathering *gathering) {
    struct flow *flow = gathering->flow;
    for (size_t index = 0; !gathering->refusal && index < flow->steps.count; index++) {
        struct step step = flow->steps.items[index]; // a new part moves the steps
        if (step_jumps_directly(&step))
            follow_jump(gathering, step.target);
        else if (step.displacement_offset)
            follow_address(gathering, step.target);
        if (!gathering->survey->is_position_independent)
            follow_address(gathering, step.constant);
    }
}

static void follow_pointers(struct gathering *gathering, struct copy_part part) {
    const uint64_t *pointers = gathering->survey->pointers.items;
    size_t count = gathering->survey->pointers.count;
    for (size_t index = array_first_above(pointers, count, sizeof *pointers, 0, part.address - 1);
         index < count && pointers[index] - part.address < part.size; index++)
        add_label(gathering, pointers[index]);
}

static void follow_landing_pads(struct gathering *gathering, struct copy_part part) {
    landing_pad_array pads = {0};
    if (!landing_pads_find(gathering->survey->image, part.address, &pads))
        refuse(gathering, "its exception table cannot be read");
    ARRAY_EACH (pad, pads) {
        follow_jump(gathering, pad->address);
        uint32_t step = flow_find_step(gathering->flow, pad->address);
        if (step == NO_INDEX) {
            refuse(gathering, "its exceptions land outside it");
            break;
        }
        gathering->flow->steps.items[step].gate = pad->address;
        gathering->flow->steps.items[step].is_landing_pad = true;
    }
    free(pads.items);
}

// Without a name or a frame, a cold part is known by its jump back into the body.
static void follow_crossings(struct gathering *gathering, struct copy_part part) {
    const struct flow *flow = gathering->flow;
    uint64_t entry = flow->parts.items[0].address;
    bool is_body = part.address == entry;
    crossing_array crossings = {0};
    survey_find_crossings(gathering->survey, part.address + is_body, part.size - is_body,
                          &crossings);
    ARRAY_EACH (crossing, crossings) {
        if (contains(flow, crossing->source))
            continue;
        struct extent extent;
        if (survey_find_extent(gathering->survey, crossing->source, &extent) &&
            (extent.name_hash
                 ? extent.is_cold
                 : survey_is_cold(gathering->survey, &extent) ||
                       (!is_entered_by_others(gathering, &extent) && gathering->crossings.count)))
            add_part(gathering, extent.address, extent.size);
        else
            refuse(gathering, "other code jumps into its body");
    }
    free(crossings.items);
}

// The new thread would run on in the copy with the counters of the old one.
static bool starts_thread(const struct flow *flow) {
    size_t since_number = SYSTEM_CALL_SET_UP;
    ARRAY_EACH (step, flow->steps) {
        bool is_number = step->constant == SYS_clone || step->constant == SYS_clone3;
        since_number = is_number && step->bytes[0] == 0xb8 ? 0 : since_number + 1; // mov to eax
        if (step->kind == STEP_TRAP && step->bytes[1] == 0x05 && since_number < SYSTEM_CALL_SET_UP)
            return true;
    }
    return false;
}

static void check(struct gathering *gathering) {
    const struct flow *flow = gathering->flow;
    ARRAY_EACH (part, flow->parts)
        if (survey_has_inner_symbol(gathering->survey, part->address, part->size))
            refuse(gathering, "another function starts inside it");
    if (starts_thread(flow))
        refuse(gathering, "it makes the system call clone");
}

const char *parts_gather(const struct survey *survey, uint64_t address, uint64_t size,
                         struct flow *flow) {
    struct gathering gathering = {.survey = survey, .flow = flow};
    add_part(&gathering, address, size);
    for (size_t known = 0; !gathering.refusal && known < flow->parts.count;) {
        size_t first = known;
        known = flow->parts.count;
        follow_steps(&gathering);
        for (size_t index = first; index < known; index++) {
            follow_pointers(&gathering, flow->parts.items[index]);
            follow_landing_pads(&gathering, flow->parts.items[index]);
            follow_crossings(&gathering, flow->parts.items[index]);
        }
    }
    check(&gathering);
    // Whatever jumps to a label then comes from outside, as a retpoline does.
    if (!gathering.has_indirect_jump)
        ARRAY_EACH (step, flow->steps)
            if (step->is_label)
                step->gate = step->address;
    free(gathering.crossings.items);
    return gathering.refusal;
}
