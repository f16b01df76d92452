// Contexts that only a filter for one short compilation can tell apart. Private to this layer.
//
// Each compilation has contexts and classes of its own, so a run may have millions. Summaries add
// them up under the first of their peers, and serve any selection that treats peers alike. The
// other selections are short, and so are quick to decode.
#pragma once

#include "query/selection.h"

struct peers {
    // By context: the first with the same thread, long unit and kind of unit.
    uint32_t *of_work;
    // By context: the first with the same, and the same scopes too.
    uint32_t *of_scope;
};

struct peers peers_make(const struct trace *trace);
void peers_clear(struct peers *peers);

// Whether each context passes exactly if its peer does. `peer_of` is one of the two arrays.
bool peers_agree(const struct selection *selection, const uint32_t *peer_of);
