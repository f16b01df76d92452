#include "query/comparison/unit_partners.h"

#include "query/comparison/builds.h"
#include "query/comparison/stable_name.h"

#include <xxhash.h>

// Each round pairs what is left by less of its description.
static const struct round {
    bool needs_tags, is_exact;
    unsigned folders;
} rounds[] = {{true, true, 0},   {false, true, 0}, {true, false, 3}, {false, false, 2},
              {false, false, 1}, {true, false, 0}, {false, false, 0}};

struct unit_side {
    const struct trace *trace;
    uint32_t *partners; // by unit
    uint64_t *tags;     // by unit: a hash, whatever their order
};

static uint64_t hash_text(const char *text, uint64_t seed) {
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

static struct unit_side side_of(const struct trace *trace) {
    struct unit_side side = {trace, allocate_zeroed(trace->units.count, sizeof *side.partners),
                             allocate_zeroed(trace->units.count, sizeof *side.tags)};
    ARRAY_EACH (tag, trace->tags)
        side.tags[tag->unit] +=
            hash_text(trace_text(trace, tag->value), hash_text(trace_text(trace, tag->key), 0));
    return side;
}

// It is what the user means to compare, however the two differ. Its forks have the same name.
static bool is_recorded_command(const struct trace *trace, const struct trace_unit *unit) {
    const struct trace_unit *first = &trace->units.items[1];
    return !trace_is_imported(trace) && unit->kind == UNIT_PROCESS && unit->name == first->name;
}

// `builds` is NULL for the current side.
static uint64_t key_of(const struct unit_side *side, uint32_t id, const struct builds *builds,
                       const struct round *round) {
    const struct trace_unit *unit = &side->trace->units.items[id];
    const char *name = trace_text(side->trace, unit->name);
    uint64_t seed = unit->kind + (round->needs_tags ? side->tags[id] : 0);
    if (round->is_exact)
        return hash_text(name, seed);
    if (is_recorded_command(side->trace, unit) && !round->folders)
        return seed;
    char *renamed = builds ? builds_rename(builds, name, true) : NULL;
    char *stable = stable_name(renamed ? renamed : name, round->folders);
    uint64_t key = hash_text(stable, seed);
    free(stable);
    free(renamed);
    return key;
}

static void pair(struct unit_side *base, struct unit_side *current, const struct builds *builds,
                 const struct round *round) {
    struct map firsts = {0};
    uint32_t *nexts = allocate_zeroed(base->trace->units.count, sizeof *nexts);
    for (uint32_t id = (uint32_t)base->trace->units.count; id-- > 1;) {
        if (base->partners[id])
            continue;
        uint64_t key = key_of(base, id, builds, round);
        nexts[id] = (uint32_t)map_get(&firsts, key);
        map_put(&firsts, key, id);
    }
    for (uint32_t id = 1; firsts.count && id < current->trace->units.count; id++) {
        if (current->partners[id])
            continue;
        uint64_t key = key_of(current, id, NULL, round);
        uint32_t partner = (uint32_t)map_remove(&firsts, key);
        if (nexts[partner])
            map_put(&firsts, key, nexts[partner]);
        current->partners[id] = partner;
        base->partners[partner] = id;
    }
    map_clear(&firsts);
    free(nexts);
}

uint32_t *unit_partners_find(const struct trace *base, const struct trace *current) {
    struct builds builds = builds_make(base, current);
    struct unit_side old = side_of(base), new = side_of(current);
    for (size_t round = 0; round < COUNT_OF(rounds); round++)
        pair(&old, &new, &builds, &rounds[round]);
    builds_clear(&builds);
    free(old.partners);
    free(old.tags);
    free(new.tags);
    return new.partners;
}
