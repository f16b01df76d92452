// A tree of frames as files give it: nodes with ids, which name their parents, in any order.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "formats/importer.h"

// A zeroed one is empty. Ids are above zero.
struct frame_links {
    struct map locations; // plus one, by id
    struct map parents;   // by id
    struct map stacks;    // plus one, by root and id
    ARRAY(uint32_t) pending;
    uint64_t undefined;
};

// `location` is 0 for a node that is not shown.
static inline void frame_links_add(struct frame_links *links, uint32_t id, uint32_t location) {
    map_put(&links->locations, id, (uint64_t)location + 1);
}

static inline void frame_links_set_parent(struct frame_links *links, uint32_t id, uint32_t parent) {
    if (parent)
        map_put(&links->parents, id, parent);
}

// Extends `*stack` by the frames down to a node. One that was never added is MARKER_TRUNCATED.
// Fails if a node is its own ancestor.
bool frame_links_extend(struct frame_links *links, struct import *import, uint32_t id,
                        uint32_t *stack, struct error *error);

// Says how many nodes were missing, if any were.
void frame_links_note(const struct frame_links *links, struct import *import);

void frame_links_clear(struct frame_links *links);
