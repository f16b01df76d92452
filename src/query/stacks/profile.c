#include "query/stacks/profile.h"

#include "base/order.h"
#include "query/kinds.h"
#include "query/stacks/weighing.h"

static uint32_t owner_of(struct profile *profile, uint32_t context) {
    const struct trace_context *row = &profile->trace->contexts.items[context];
    return profile->keeps_workers ? map_number(&profile->workers, map_pair(row->thread, row->unit))
                                  : context_process(profile->trace, context);
}

void profile_add_at(struct profile *profile, uint64_t time, struct profile_entry entry) {
    if (profile->weighs_count)
        entry.value = entry.count;
    if (!entry.value && !entry.count && !entry.amount && !entry.latency.inside)
        return;
    if (profile->has_scope_frames)
        entry.stack = profile->trace->contexts.items[entry.context].scope;
    profile->total = quantity_add(profile->total, entry.value);
    profile->count = quantity_add(profile->count, entry.count);
    if (profile->has_distinct_events) {
        ARRAY_PUSH(profile->entries, entry);
        return;
    }

    // These numbers do not fit one key, so each pair is numbered first.
    uint32_t place =
        map_number(&profile->places, map_pair(owner_of(profile, entry.context), entry.stack));
    if (profile->keeps_scopes)
        place = map_number(&profile->places,
                           map_pair(~place, profile->trace->contexts.items[entry.context].scope));
    uint64_t texts = map_pair(entry.detail, entry.label);
    uint32_t label = texts ? map_number(&profile->labels, texts) : 0;
    if (entry.waker)
        label = ~map_number(&profile->wakers, map_pair(label, entry.waker));
    uint32_t number = map_number(&profile->entry_numbers, map_pair(place, label));
    if (profile->keeps_order && entry.value)
        ARRAY_PUSH(profile->steps, {time, entry.value, entry.count,
                                    profile->trace->contexts.items[entry.context].thread,
                                    number - 1, profile->steps.count});
    if (number > profile->entries.count) {
        ARRAY_PUSH(profile->entries, entry);
        return;
    }
    struct profile_entry *known = &profile->entries.items[number - 1];
    known->value = quantity_add(known->value, entry.value);
    known->count = quantity_add(known->count, entry.count);
    known->amount = quantity_add(known->amount, entry.amount);
    latency_add(&known->latency, entry.latency);
}

void profile_add(struct profile *profile, struct profile_entry entry) {
    profile_add_at(profile, 0, entry);
}

static int compare_steps(const void *left_step, const void *right_step) {
    const struct profile_step *left = left_step, *right = right_step;
    if (left->thread != right->thread)
        return ORDER_OF(left->thread, right->thread);
    if (left->time != right->time)
        return ORDER_OF(left->time, right->time);
    return ORDER_OF(left->arrival, right->arrival);
}

static bool weigh(struct profile *profile, const struct selection *selection,
                  const struct query *query, struct error *error) {
    if (profile->is_memory && profile->keeps_order)
        return error_set(error, "the kind %s has no flame chart; wick view shows memory over time",
                         profile->kind);
    if (profile->is_memory)
        return weigh_memory(profile, selection, query, error);
    if (strcmp(profile->kind, KIND_WALL) == 0)
        return weigh_wall(profile, selection, query, error);
    return weigh_events(profile, selection, query, error);
}

bool profile_has_script_calls(const struct trace *trace) {
    return kind_is_recorded(trace, KIND_CALLS) && kind_is_recorded(trace, KIND_WALL);
}

bool profile_make(struct profile *profile, const struct selection *selection,
                  const struct query *query, struct error *error) {
    const char *kind = kind_resolve(selection->trace, query->kind);
    kind = kind ? kind : KIND_CPU;
    bool is_memory = kind_is_memory(kind);
    bool is_of_scopes =
        is_memory ? selection->account == ACCOUNT_REGIONS : !strcmp(kind_source(kind), "scopes");
    *profile = (struct profile){
        .trace = selection->trace,
        .kind = kind,
        .source = is_of_scopes ? "scopes" : kind_source(kind),
        .is_memory = is_memory,
        .is_sampled = kind_is_sampled(selection, kind),
        .has_scope_frames =
            query->frames == FRAMES_OF_KIND ? is_of_scopes : query->frames == FRAMES_SCOPES,
        .keeps_workers = query->keeps_workers,
        .weighs_count =
            query->weight == WEIGHT_COUNT && !quantity_decimals(kind_unit(selection->trace, kind)),
        .keeps_order = query->shape.chart,
    };
    profile->has_distinct_events = selection->trace->import.is_summed && !profile->keeps_order &&
                                   selection->trace->contexts.count == 1 &&
                                   !profile->has_scope_frames;
    profile->keeps_scopes =
        !profile->has_scope_frames && profile_has_script_calls(selection->trace);
    bool made =
        kind_check(selection->trace, kind, error) && weigh(profile, selection, query, error);
    if (profile->weighs_count)
        profile->unit = QUANTITY_COUNT;
    ARRAY_SORT(profile->steps, compare_steps);
    map_clear(&profile->workers);
    map_clear(&profile->places);
    map_clear(&profile->labels);
    map_clear(&profile->wakers);
    map_clear(&profile->entry_numbers);
    return made;
}

void profile_clear(struct profile *profile) {
    free(profile->entries.items);
    free(profile->steps.items);
    *profile = (struct profile){0};
}
