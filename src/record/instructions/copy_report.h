// Tells the user, at the end of a recording, what --instructions did not count.
#pragma once

#include "record/instructions/copy_catalog.h"

// Notes inexact counts, inlined copies and patterns that matched nothing, and says the first of all
// the catalog's notes. Call once every process is closed.
void copy_report(struct copy_catalog *catalog);
