// The arrows beside a listing, from each jump to its target. Jumps to one target share a line.
#pragma once

#include "query/annotation/annotation.h"

enum {
    ARROWS_MOST_LANES = 8
};

struct jump_arrows {
    size_t lanes;           // that are in use
    struct arrow_row *rows; // by instruction
};

struct arrow_text {
    char text[(ARROWS_MOST_LANES + 1) * sizeof "─"];
};

// Jumps that were taken get lanes first, and short ones before long ones. A jump that gets none
// has only a mark for its direction.
struct jump_arrows jump_arrows_make(const struct annotation *annotation, size_t most_lanes);
void jump_arrows_clear(struct jump_arrows *arrows);

// Each is `lanes` + 1 columns wide.
struct arrow_text jump_arrows_at(const struct jump_arrows *arrows, size_t instruction);
struct arrow_text jump_arrows_above(const struct jump_arrows *arrows, size_t instruction);
