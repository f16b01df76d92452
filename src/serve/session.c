#include "serve/session.h"

#include "query/kinds.h"

#include <inttypes.h>

static void forget_weighed(struct session *session) {
    for (size_t index = 0; index < COUNT_OF(session->trees); index++)
        call_tree_clear(&session->trees[index].tree);
    profile_clear(&session->weighed.profile);
    caveats_clear(&session->weighed.caveats);
    free(session->weighed_key);
    free(session->weighed_kind);
    session->weighed_key = session->weighed_kind = NULL;
}

void session_clear(struct session *session) {
    forget_weighed(session);
    session_clear_changes(session);
    for (size_t index = 0; index < COUNT_OF(session->units); index++)
        units_clear(&session->units[index]);
}

// The lengths keep the texts apart, whatever they hold.
char *session_key_of(const struct query *query) {
    const struct filter *filter = &query->filter;
    const char *thread = filter->thread ? filter->thread : "";
    const char *category = filter->category ? filter->category : "";
    return allocate_format(
        "%" PRIu64 " %d%" PRIu64 " %d%" PRIu64 " %d%" PRIu64 " %d %d %d %d %d%zu %d%zu %s%s%s",
        filter->from, filter->to.given, filter->to.value, filter->pid.given, filter->pid.value,
        filter->unit.given, filter->unit.value, filter->idle, query->measure, query->weight,
        query->frames, !filter->thread, strlen(thread), !filter->category, strlen(category), thread,
        category, query_kind(query));
}

void session_add_caveats(const struct session *session, struct caveats *caveats,
                         const struct profile *profile) {
    if (session->caveat)
        caveats_add(caveats, "%s", session->caveat);
    if (session->memory_caveat && profile->is_memory)
        caveats_add(caveats, "%s", session->memory_caveat);
}

const struct weighed *session_weigh(struct session *session, const struct selection *selection,
                                    const struct query *query, struct error *error) {
    struct weighed *weighed = &session->weighed;
    char *key = session_key_of(query);
    if (session->weighed_key && strcmp(session->weighed_key, key) == 0) {
        free(key);
        return weighed;
    }
    forget_weighed(session);
    session->weighed_key = key;
    // The profile points to its kind, and outlives the request.
    struct query kept = *query;
    kept.kind = session->weighed_kind = allocate_copy(query_kind(query));
    if (!profile_make(&weighed->profile, selection, &kept, error) ||
        !kind_check_category(kept.kind, selection->category, error)) {
        forget_weighed(session);
        return NULL;
    }
    weighed->caveats = caveats_of_figures(selection, &weighed->profile);
    session_add_caveats(session, &weighed->caveats, &weighed->profile);
    return weighed;
}

static bool has_shape(const struct shaped_tree *kept, struct tree_shape shape) {
    return kept->tree.nodes && memcmp(&kept->shape, &shape, sizeof shape) == 0;
}

const struct call_tree *session_tree(struct session *session, struct tree_shape shape,
                                     struct error *error) {
    struct shaped_tree *latest = &session->trees[0];
    if (!has_shape(latest, shape)) {
        struct shaped_tree older = session->trees[1];
        session->trees[1] = *latest;
        *latest = older;
    }
    if (has_shape(latest, shape))
        return &latest->tree;
    call_tree_clear(&latest->tree);
    latest->shape = shape;
    bool made = call_tree_make(&latest->tree, &session->weighed.profile, &shape, error);
    return made ? &latest->tree : NULL;
}

const struct units *session_units(struct session *session, enum unit_order order,
                                  struct error *error) {
    struct units *by_memory = &session->units[UNITS_BY_MEMORY];
    if (!by_memory->trace) {
        struct selection everything;
        bool made = selection_make(&everything, session->trace, &(struct filter){0}, error) &&
                    units_make(by_memory, &everything, (struct unit_listing){0}, error);
        selection_clear(&everything);
        if (!made) {
            units_clear(by_memory);
            return NULL;
        }
    }
    if (!session->units[order].trace)
        session->units[order] = units_reordered(by_memory, order);
    return &session->units[order];
}

void caveats_json(struct json *json, const struct caveats *caveats) {
    json_texts(json, "caveats", caveats->lines.texts.items, caveats->lines.texts.count);
}

void weighed_json(struct json *json, const struct weighed *weighed) {
    const struct profile *profile = &weighed->profile;
    json_text(json, "unit", quantity_unit_name(profile->unit));
    json_text(json, "counted", profile->counted);
    json_quantity(json, "total", profile->total, profile->unit);
    json_number(json, "count", profile->count);
    json_optional_number(json, "peak_time", strcmp(profile->kind, KIND_PEAK) == 0,
                         profile->peak_time);
    json_flag(json, "has_scope_frames", profile->has_scope_frames);
    json_flag(json, "sampled", profile->is_sampled);
    caveats_json(json, &weighed->caveats);
}
