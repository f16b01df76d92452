// The file being written. It takes its name only once the program has started, so a failed start
// leaves the previous recording, and a killed recorder leaves its own under the expected name.
#pragma once

#include "base/error.h"

struct output {
    int descriptor;
    const char *path;
    char *temporary; // NULL once in place, and for a device or pipe
};

bool output_open(struct output *output, const char *path, struct error *error);
bool output_put_in_place(struct output *output, struct error *error);

// Removes the file if it never took its name.
void output_close(struct output *output);
