#include "formats/json/frame_links.h"

bool frame_links_extend(struct frame_links *links, struct import *import, uint32_t id,
                        uint32_t *stack, struct error *error) {
    uint32_t root = *stack;
    links->pending.count = 0;
    do {
        uint64_t known = map_get(&links->stacks, map_pair(root, id));
        if (known) {
            *stack = (uint32_t)(known - 1);
            break;
        }
        if (!map_get(&links->locations, id)) {
            frame_links_add(links, id,
                            import_named_frame(import, slice_of(MARKER_TRUNCATED), FRAME_MARKER));
            links->undefined++;
        }
        if (links->pending.count == links->locations.count)
            return error_set(error, "a sample's stack has a frame that is its own ancestor");
        ARRAY_PUSH(links->pending, id);
        id = (uint32_t)map_get(&links->parents, id);
    } while (id);
    while (links->pending.count) {
        id = links->pending.items[--links->pending.count];
        uint32_t location = (uint32_t)(map_get(&links->locations, id) - 1);
        if (location)
            *stack = import_stack(import, *stack, location);
        map_put(&links->stacks, map_pair(root, id), (uint64_t)*stack + 1);
    }
    return true;
}

void frame_links_note(const struct frame_links *links, struct import *import) {
    if (links->undefined)
        import_note(import, "frames that the file uses but does not define, shown as %s: %s",
                    MARKER_TRUNCATED, quantity_format(links->undefined, QUANTITY_COUNT).text);
}

void frame_links_clear(struct frame_links *links) {
    map_clear(&links->locations);
    map_clear(&links->parents);
    map_clear(&links->stacks);
    free(links->pending.items);
    *links = (struct frame_links){0};
}
