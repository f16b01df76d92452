#include "query/profile.h"

#include "query/kinds.h"
#include "query/weighing.h"

void profile_add(struct profile *profile, struct profile_entry entry) {
    if (profile->weighs_count)
        entry.value = entry.count;
    if (!entry.value && !entry.count)
        return;
    if (profile->has_scope_frames)
        entry.stack = profile->trace->contexts.items[entry.context].scope;
    profile->total = quantity_add(profile->total, entry.value);
    profile->count = quantity_add(profile->count, entry.count);

    // Three numbers do not fit one key, so context and stack are numbered first.
    uint64_t place = map_get(&profile->places, map_pair(entry.context, entry.stack));
    if (!place) {
        place = profile->places.count + 1;
        map_put(&profile->places, map_pair(entry.context, entry.stack), place);
    }
    uint64_t key = map_pair((uint32_t)place, entry.label);
    uint64_t number = map_get(&profile->entry_numbers, key);
    if (number) {
        struct profile_entry *known = &profile->entries.items[number - 1];
        known->value = quantity_add(known->value, entry.value);
        known->count = quantity_add(known->count, entry.count);
    } else {
        ARRAY_PUSH(profile->entries, entry);
        map_put(&profile->entry_numbers, key, profile->entries.count);
    }
}

bool profile_make(struct profile *profile, const struct selection *selection,
                  const struct query *query, struct error *error) {
    const char *kind = query_kind(query);
    bool is_memory = kind_is_memory(kind);
    bool is_of_scopes =
        is_memory ? selection->account == ACCOUNT_REGIONS : !strcmp(kind_source(kind), "scopes");
    *profile = (struct profile){
        .trace = selection->trace,
        .source = is_of_scopes ? "scopes" : kind_source(kind),
        .is_memory = is_memory,
        .has_scope_frames =
            query->frames == FRAMES_OF_KIND ? is_of_scopes : query->frames == FRAMES_SCOPES,
        .weighs_count = query->weight == WEIGHT_COUNT,
    };
    bool made = kind_check(selection->trace, kind, error) &&
                (is_memory ? weigh_memory : weigh_events)(profile, selection, query, error);
    if (profile->weighs_count)
        profile->unit = QUANTITY_COUNT;
    map_clear(&profile->places);
    map_clear(&profile->entry_numbers);
    return made;
}

void profile_clear(struct profile *profile) {
    free(profile->entries.items);
    map_clear(&profile->places);
    map_clear(&profile->entry_numbers);
    *profile = (struct profile){0};
}
