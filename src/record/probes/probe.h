// One --probe, and the events or spans that its hits become.
#pragma once

#include "base/name_list.h"
#include "base/suggest.h"
#include "record/probes/hit_listener.h"
#include "record/probes/probe_label.h"

enum probe_side {
    PROBE_BEGIN, // also the only side of a probe that makes no spans
    PROBE_END,
    PROBE_SIDES
};

// Which call an entry or a return belongs to. Both are zero for other spans, which simply nest.
struct probe_frame {
    uint64_t stack_pointer, return_address;
};

struct probe {
    struct recording *recording;
    struct probe_spec spec;
    uint32_t kind;

    // The search for its sites.
    uint64_t file_key; // of :file=, or zero
    bool is_found[PROBE_SIDES];
    struct suggestions near[PROBE_SIDES];
    struct name_list others; // the USDT probes that exist

    struct probe_label label;
    struct map labels; // by hash
    size_t label_bytes;
    struct map open_spans; // by thread
    struct {
        uint64_t truncated, cut, unknown, late, unlabelled, unfinished, unbegun;
    } gaps;
};

// PROBE_SIDES if neither is missing.
static inline enum probe_side probe_missing_side(const struct probe *probe) {
    if (!probe->is_found[PROBE_BEGIN])
        return PROBE_BEGIN;
    return probe->spec.names[PROBE_END] && !probe->is_found[PROBE_END] ? PROBE_END : PROBE_SIDES;
}

// The spec must be set.
void probe_start(struct probe *probe, struct recording *recording);

// A hit, with the arguments that are in `probe->label`.
void probe_begin(struct probe *probe, const struct hit *hit, struct probe_frame frame);
void probe_end(struct probe *probe, const struct hit *hit, struct probe_frame frame);

// Gives up the thread's open spans, or with NULL those of all threads.
void probe_abandon_spans(struct probe *probe, const struct thread *thread);

void probe_flush(struct probe *probe);

// Notes what its figures lack, and frees it all.
void probe_finish(struct probe *probe);
