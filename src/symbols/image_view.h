// An image's libelf handle belongs to the namer's thread. A view is the same image with a handle of
// its own, for another thread to read meanwhile.
#pragma once

#include "symbols/image.h"

// NULL if the file has been overwritten since the image was opened. The image must outlast it.
struct image *image_view_open(const struct image *image);
void image_view_close(struct image *view);
