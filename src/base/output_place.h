// Finds where a path to be written leads, without falling for what another user put there.
//
// Names such as profile.wick and /tmp/flame.svg can be foreseen, and wick may be root in the folder
// of the program's user. So the last name must not be a symbolic link or a pipe of another user's,
// nor may such a link lie on the way in a folder that anyone can write to. Root's are trusted. Each
// step is held open, so nothing can be exchanged once it has been looked at.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <sys/stat.h>

struct output_place {
    int folder; // these two are O_PATH
    int file;   // -1 if nothing has the name yet
    char name[NAME_MAX + 1];
    struct stat status;   // of the file
    bool is_open_already; // it was named by a descriptor, as /dev/stdout is, and not by `name`
};

// Holds nothing after a failure.
bool output_place_find(struct output_place *place, const char *path, struct error *error);
void output_place_close(struct output_place *place);
