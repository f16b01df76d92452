#include "query/peers.h"

#include "base/map.h"

enum {
    LONG_UNIT_SHARE = 64 // a unit is long if it lasts for more than this part of the recording
};

// By unit: the first that is of the same kind, in the same long unit.
static uint32_t *find_unit_peers(const struct trace *trace) {
    uint32_t *peers = allocate_zeroed(trace->units.count, sizeof *peers);
    uint32_t *long_units = allocate_zeroed(trace->units.count, sizeof *long_units);
    struct map firsts = {0};
    for (uint32_t number = 1; number < trace->units.count; number++) {
        const struct trace_unit *unit = &trace->units.items[number];
        bool is_long = unit->kind == UNIT_PROCESS ||
                       unit->process != trace->units.items[unit->parent].process ||
                       unit->end - unit->start > trace->end_time / LONG_UNIT_SHARE;
        long_units[number] = is_long ? number : long_units[unit->parent];
        uint64_t key = map_pair(long_units[number], unit->kind);
        if (!map_get(&firsts, key))
            map_put(&firsts, key, number);
        peers[number] = (uint32_t)map_get(&firsts, key);
    }
    map_clear(&firsts);
    free(long_units);
    return peers;
}

static uint32_t first_with(struct map *firsts, uint64_t key, uint32_t context) {
    uint32_t first = (uint32_t)map_get(firsts, key);
    if (!first)
        map_put(firsts, key, first = context);
    return first;
}

struct peers peers_make(const struct trace *trace) {
    struct peers peers = {allocate_zeroed(trace->contexts.count, sizeof(uint32_t)),
                          allocate_zeroed(trace->contexts.count, sizeof(uint32_t))};
    uint32_t *units = find_unit_peers(trace);
    struct map works = {0}, scopes[2] = {0}; // of a unit's contexts, and of a scope's
    for (uint32_t number = 1; number < trace->contexts.count; number++) {
        const struct trace_context *context = &trace->contexts.items[number];
        uint32_t work = first_with(&works, map_pair(context->thread, units[context->unit]), number);
        peers.of_work[number] = work;
        peers.of_scope[number] = first_with(&scopes[context_is_scope(trace, number)],
                                            map_pair(work, context->scope), number);
    }
    map_clear(&works);
    map_clear(&scopes[0]);
    map_clear(&scopes[1]);
    free(units);
    return peers;
}

void peers_clear(struct peers *peers) {
    free(peers->of_work);
    free(peers->of_scope);
    *peers = (struct peers){0};
}

bool peers_agree(const struct selection *selection, const uint32_t *peer_of) {
    for (size_t context = 0; context < selection->trace->contexts.count; context++)
        if (selection->contexts[context] != selection->contexts[peer_of[context]])
            return false;
    return true;
}
