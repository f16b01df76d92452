// The one way through a counted function that most of its calls take, if the counts prove one.
//
// Counts say how often each edge was taken, not by which call. But a call that leaves a path adds
// at least one to an edge that leads off it. So the calls less all those edges' counts is a lower
// bound on the calls that followed it exactly, and its least count is an upper bound.
#pragma once

#include "query/annotation/annotation.h"

struct dominant_path {
    bool is_found;        // more than half of the calls take it
    uint64_t least, most; // the bounds on how many do
    uint32_t length;      // in instructions, none of which it runs twice
    uint32_t frame_work;  // those that only set up and remove the frame
    uint32_t callees;     // the calls that it makes, a final jump to another function included
    uint32_t decision;    // the instruction that commits a call to it: its last real branch
    uint32_t exit;        // its last instruction
    bool is_worth_splitting;
};

struct dominant_path dominant_path_find(const struct annotation *annotation);

// "5,492 of 5,493 calls leave after 9 of 55 instructions, at line 12", or else what can be said of
// the counts. The caller frees it.
char *dominant_path_sentence(const struct annotation *annotation, const struct dominant_path *path);

// Why and how to split the path off, or NULL if that is not worth trying. The caller frees it.
char *dominant_path_advice(const struct annotation *annotation, const struct dominant_path *path);
