// A file that replaces an existing one only once it has been written whole.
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

// Each closes the file. Keeping fails if any write did, and then discards.
bool output_file_keep(struct output_file *file, struct error *error);
void output_file_discard(struct output_file *file);
