#include "query/call_tree.h"

#include <stdlib.h>

void call_tree_clear(struct call_tree *tree) {
    free(tree->nodes);
    arena_clear(&tree->text);
    *tree = (struct call_tree){0};
}
