#include "record/code/address_space.h"

enum {
    MAX_ALIAS_SIZE = 256
};

void address_space_copy(struct address_space *target, const struct address_space *source) {
    ARRAY_EACH (range, source->ranges)
        ARRAY_PUSH(target->ranges, *range);
    ARRAY_EACH (placed, source->copies)
        ARRAY_PUSH(target->copies, *placed);
    target->hooks_start = source->hooks_start;
    target->hooks_end = source->hooks_end;
}

void address_space_clear(struct address_space *space) {
    free(space->ranges.items);
    free(space->copies.items);
    map_clear(&space->locations);
    map_clear(&space->aliases);
    map_clear(&space->coming_names);
    MAP_EACH (entry, space->partial_objects) {
        free(((struct partial_object *)entry->value)->bytes.items);
        free((void *)entry->value);
    }
    map_clear(&space->partial_objects);
    map_clear(&space->named_frames);
    questions_clear(&space->questions);
    *space = (struct address_space){0};
}

const struct code_range *address_space_find(const struct address_space *space, uint64_t address) {
    size_t index = ARRAY_FIRST_ABOVE(space->ranges, end, address);
    if (index == space->ranges.count || space->ranges.items[index].start > address)
        return NULL;
    return &space->ranges.items[index];
}

void address_space_set(struct address_space *space, struct code_range range) {
    size_t first = ARRAY_FIRST_ABOVE(space->ranges, end, range.start), last = first;
    while (last < space->ranges.count && space->ranges.items[last].start < range.end)
        last++;
    if (range.start >= range.end || (first == last && !range.module && !range.location))
        return;
    // perf and the agent both report a library, and the second report changes nothing.
    if (last == first + 1 && range.module && space->ranges.items[first].module == range.module &&
        space->ranges.items[first].bias == range.bias)
        return;
    // Code without a module is never in that cache, so a busy JIT does not keep emptying it.
    for (size_t index = first; index < last; index++)
        if (space->ranges.items[index].module)
            map_clear(&space->locations);
    space->version++;
    size_t added = range.module || range.location;
    ARRAY_RESERVE(space->ranges, space->ranges.count + added);
    struct code_range *ranges = space->ranges.items;
    memmove(ranges + first + added, ranges + last, (space->ranges.count - last) * sizeof *ranges);
    space->ranges.count += added - (last - first);
    if (added)
        ranges[first] = range;
}

void address_space_add_alias(struct address_space *space, uint64_t start, uint64_t size,
                             uint64_t original) {
    for (uint64_t offset = 0; original && offset < size && offset < MAX_ALIAS_SIZE; offset++)
        map_put(&space->aliases, start + offset, original);
}

uint32_t address_space_resolve(struct address_space *space, struct modules *modules,
                               uint64_t address) {
    const struct code_range *range = address_space_find(space, address);
    // Neither is remembered: code may yet be loaded there, and the hooks' bounds may come later.
    if (!range)
        return LOCATION_UNKNOWN;
    if (!range->module)
        return range->location;
    uint32_t location = (uint32_t)map_get(&space->named_frames, address);
    if (!location && range->module->is_agent)
        return address >= space->hooks_start && address < space->hooks_end ? LOCATION_HOOK
                                                                           : LOCATION_AGENT;
    if (!location && range->module->is_nameable)
        location = questions_location(&space->questions, modules, range->module, range->bias,
                                      address - range->bias);
    else if (!location)
        location = modules_location(modules, range->module, address - range->bias);
    map_put(&space->locations, address, location);
    return location;
}
