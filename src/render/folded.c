#include "render/folded.h"

#include "base/bytes.h"
#include "base/text.h"

#include <inttypes.h>

static void append_name(byte_array *path, const char *name) {
    char *printable = text_printable(name);
    for (char *next = printable; (next = strchr(next, ';'));)
        *next = ':';
    bytes_append(path, printable, strlen(printable));
    free(printable);
}

void folded_write(FILE *stream, const struct call_tree *tree) {
    byte_array path = {0};
    size_t *length_at_depth = allocate_zeroed(tree->depth + 1, sizeof *length_at_depth);
    for (uint32_t number = 1; number < tree->node_count; number++) {
        const struct call_node *node = &tree->nodes[number];
        path.count = length_at_depth[node->depth - 1];
        if (node->depth > 1)
            bytes_append(&path, ";", 1);
        append_name(&path, node->name);
        length_at_depth[node->depth] = path.count;
        if (node->self) {
            fwrite(path.items, 1, path.count, stream);
            fprintf(stream, " %" PRIu64 "\n", node->self);
        }
    }
    free(length_at_depth);
    free(path.items);
}
