// The annotations of several functions: the counted ones first, each group heaviest first.
#pragma once

#include "query/annotation/annotation.h"

struct annotations {
    ARRAY(struct annotation) rows;
    const char *inlined; // the pattern, if it fits only code that was inlined into these; else NULL
    size_t unstored;     // as in annotation_matches
};

// Those that fit a name or glob. A query for counts leaves out the functions that have none. They
// must be cleared whether or not this fails.
bool annotations_make(struct annotations *annotations, const struct selection *selection,
                      const struct query *query, const char *pattern, enum assembly_syntax syntax,
                      struct error *error);

// Likewise every function that was counted.
bool annotations_of_counted(struct annotations *annotations, const struct selection *selection,
                            struct error *error);

void annotations_clear(struct annotations *annotations);

// Whether an instruction is of the code that was asked for.
static inline bool annotations_include(const struct annotations *annotations,
                                       const struct annotation *annotation,
                                       const struct annotated_instruction *instruction) {
    return !annotations->inlined ||
           annotation_is_inlined_from(annotation, instruction, annotations->inlined);
}
