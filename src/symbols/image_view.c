#include "symbols/image_view.h"

#include "symbols/image_private.h"

struct image *image_view_open(const struct image *image) {
    if (image_was_overwritten(image))
        return NULL;
    struct image *view = allocate_zeroed(1, sizeof *view);
    *view = *image;
    view->file.elf = elf_memory((char *)view->file.mapping.data, view->file.mapping.size);
    return view;
}

void image_view_close(struct image *view) {
    elf_end(view->file.elf);
    free(view);
}
