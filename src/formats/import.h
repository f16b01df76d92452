// Opens whatever wick can read, a recording or another tool's profile, recognised by its content.
#pragma once

#include "base/quantity.h"
#include "trace/reader.h"

struct importer;

struct import_options {
    bool salvage; // as for trace_open; a gzip stream that is cut off is read up to the cut
    // Each sample stays an event of its own, in the file's order and with its time if it has one.
    // Otherwise they are summed, and memory follows distinct stacks.
    bool keeps_order;
    unsigned compat;  // the flags of --compat, for the importers that know them
    unsigned columns; // of weights in folded stacks: 1 or 2, or 0 to tell by the file
    const struct importer *importer; // to use whatever the content, or NULL
};

// A file, or standard input for "-". Close it with trace_close.
struct trace *import_open(const char *path, const struct import_options *options,
                          struct error *error);
