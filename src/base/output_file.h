// A file that replaces an existing one only once it has been written whole, or once its writer
// says so. Under sudo, in the folder of the
// user who ran that, it becomes that user's when it is closed.
#pragma once

#include "base/output_place.h"

#include <stdio.h>

struct output_file {
    FILE *stream; // a regular file can be read through its descriptor too
    const char *name;
    struct output_place place;
    bool is_new;        // otherwise it is a device, a pipe or a descriptor, and is written directly
    char temporary[16]; // a new one's name until it is in place
};

// `path` must outlive the file. The user's own symbolic link is followed, and stays a link, and the
// user's own file keeps its mode. Any other gets that of the umask.
bool output_file_open(struct output_file *file, const char *path, struct error *error);

// The same, but for its owner alone, whatever the umask or the mode of an earlier file.
bool output_file_open_private(struct output_file *file, const char *path, struct error *error);

// Gives it its name now, and leaves it open. On failure it stays under the name in the error.
bool output_file_put_in_place(struct output_file *file, struct error *error);

// Each closes the file. Keeping fails if any write did, and then discards. Discarding removes only
// a file that is not yet in place, and does nothing to a zeroed one.
bool output_file_keep(struct output_file *file, struct error *error);
void output_file_discard(struct output_file *file);
