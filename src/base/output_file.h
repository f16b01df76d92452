// A file that replaces an existing one only once it has been written whole, or once its writer
// says so.
#pragma once

#include "base/error.h"

#include <stdio.h>

struct output_file {
    FILE *stream;
    const char *name;
    char *temporary, *destination; // NULL for a device or a pipe, which is written directly
};

// `path` must outlive the file. A symbolic link is followed, and stays a link.
bool output_file_open(struct output_file *file, const char *path, struct error *error);

// For a file that is of use while it grows, and that only its owner may read. It replaces whatever
// has the name, a symbolic link too: the writer may be root, in another user's folder.
bool output_file_open_private(struct output_file *file, const char *path, struct error *error);

// Gives it its name now, and leaves it open. On failure it stays under the name in the error.
bool output_file_put_in_place(struct output_file *file, struct error *error);

// Each closes the file. Keeping fails if any write did, and then discards. Discarding removes only
// a file that is not yet in place, and does nothing to a zeroed one.
bool output_file_keep(struct output_file *file, struct error *error);
void output_file_discard(struct output_file *file);
