// The SVG of `wick flame`: its options, which are flamegraph.pl's, and the words above the graph.
#pragma once

#include "cli/reading.h"
#include "query/comparison/compared_tree.h"
#include "render/svg/svg.h"

// Their values go to a `struct flame_picture`.
extern const struct command_option flame_picture_options[];

struct flame_picture {
    struct svg_options svg; // as far as the user gave them
    bool hash;              // changes nothing
};

// What is drawn.
struct flame {
    struct compared_tree stacks; // without changes, unless there is a base
    struct caveats caveats;
    char *total; // in words
};

// "312 MiB in 1,204 blocks", or a plain total with its --countname. The caller frees it.
char *flame_picture_total(const struct flame_picture *picture, const struct profile *profile,
                          const struct query *query);

// The same for both sides.
char *flame_picture_change(const struct flame_picture *picture,
                           const struct comparison *comparison);

bool flame_picture_write(FILE *stream, const struct flame_picture *picture,
                         const struct reading *reading, const struct flame *flame,
                         struct error *error);

// The rest of a sentence that starts with an option which only flamegraph.pl has; else NULL.
const char *flame_picture_explain_option(const char *typed);
