// The files that the loader would map for a program, found without running it or its loader.
#pragma once

#include "base/array.h"
#include "base/error.h"

struct libraries {
    ARRAY(char *) paths;   // the program first; absolute, and without links
    ARRAY(char *) missing; // the names of those that were not found
    bool may_load_more;    // the program itself can start another, or call dlopen
};

// Follows #! to the interpreter, and then DT_NEEDED through run paths, LD_PRELOAD, LD_LIBRARY_PATH
// and the loader's cache. Always pair with libraries_clear.
bool libraries_find(struct libraries *libraries, const char *program, struct error *error);
void libraries_clear(struct libraries *libraries);
