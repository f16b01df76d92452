// The SVG of `wick flame`: its options, which are flamegraph.pl's, and the words above the graph.
#pragma once

#include "cli/reading.h"
#include "render/svg.h"

// Their values go to a `struct flame_picture`.
extern const struct command_option flame_picture_options[];

struct flame_picture {
    struct svg_options svg; // as far as the user gave them
    bool hash;              // changes nothing
};

// "312 MiB in 1,204 blocks", or a plain total with its --countname. The caller frees it.
char *flame_picture_total(const struct flame_picture *picture, const struct profile *profile,
                          const struct query *query);

bool flame_picture_write(FILE *stream, const struct flame_picture *picture,
                         const struct reading *reading, const struct call_tree *tree,
                         const char *total, const struct caveats *caveats, struct error *error);
