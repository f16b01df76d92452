// Folded stacks: one line for each stack, as `outer;...;inner WEIGHT`.
#pragma once

#include "query/comparison/compared_tree.h"

#include <stdio.h>

// A semicolon inside a name becomes a colon, and a line break a space. The caller checks the
// stream for errors. Stacks are sorted bytewise, but a chart is written in its order, so that a
// stack may come more than once.
void folded_write(FILE *stream, const struct call_tree *tree);

// With two weights, the base's and the current one, as difffolded.pl writes them.
void folded_write_compared(FILE *stream, const struct compared_tree *compared);
