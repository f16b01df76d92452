// The part of a session that compares its recording with the base.
#include "serve/session.h"

static void forget_tree(struct changes *changes) {
    call_tree_clear(&changes->outline);
    compared_tree_clear(&changes->tree);
}

static void forget_changes(struct changes *changes) {
    forget_tree(changes);
    comparison_clear(&changes->comparison);
    caveats_clear(&changes->caveats);
    free(changes->key);
    free(changes->kind);
    *changes = (struct changes){0};
}

void session_clear_changes(struct session *session) {
    forget_changes(&session->changes);
    compared_units_clear(&session->unit_changes);
}

static bool select_base(struct selection *base, const struct session *session,
                        const struct filter *filter, struct error *error) {
    *base = (struct selection){0};
    if (!session->base.trace)
        return error_set(error, "there is nothing to compare with; wick view takes --diff BASE");
    return comparison_select_base(base, session->base.trace, session->trace, filter, error);
}

static bool compare(struct session *session, const struct selection *selection, struct query query,
                    bool normalizes, struct error *error) {
    struct changes *changes = &session->changes;
    struct selection base;
    // The profiles point to their kind, and outlive the request.
    query.kind = changes->kind = allocate_copy(query_kind(&query));
    bool made = select_base(&base, session, &query.filter, error) &&
                comparison_make(&changes->comparison, &base, selection, &query, normalizes,
                                &changes->caveats, error);
    selection_clear(&base);
    if (made && session->base.sample_weight.given)
        comparison_set_sample_weight(&changes->comparison, session->base.sample_weight.value);
    if (made)
        session_add_caveats(session, &changes->caveats,
                            &changes->comparison.profiles[SIDE_CURRENT]);
    return made;
}

const struct changes *session_compare(struct session *session, const struct selection *selection,
                                      const struct query *query, bool normalizes,
                                      struct error *error) {
    struct changes *changes = &session->changes;
    char *key = session_key_of(query);
    if (changes->key && !strcmp(changes->key, key) &&
        changes->comparison.normalizes == normalizes) {
        free(key);
        return changes;
    }
    forget_changes(changes);
    changes->key = key;
    if (compare(session, selection, *query, normalizes, error))
        return changes;
    forget_changes(changes);
    return NULL;
}

bool session_shape_changes(struct session *session, struct tree_shape shape, struct error *error) {
    struct changes *changes = &session->changes;
    if (changes->outline.nodes && memcmp(&changes->shape, &shape, sizeof shape) == 0)
        return true;
    forget_tree(changes);
    changes->shape = shape;
    if (!compared_tree_make(&changes->tree, &changes->comparison, &shape, error))
        return false;
    changes->outline = change_outline(&changes->tree);
    return true;
}

const struct compared_units *
session_unit_changes(struct session *session, struct unit_question question, struct error *error) {
    struct compared_units *units = &session->unit_changes;
    struct unit_question latest = session->unit_question;
    if (units->sides[SIDE_CURRENT].trace && latest.order == question.order &&
        latest.measure == question.measure && latest.normalizes == question.normalizes)
        return units;
    compared_units_clear(units);
    session->unit_question = question;
    const struct filter none = {0};
    struct selection base, current = {0};
    bool made =
        select_base(&base, session, &none, error) &&
        selection_make(&current, session->trace, &none, error) &&
        compared_units_make(units, &base, &current, (struct unit_listing){.order = question.order},
                            question.measure, error);
    selection_clear(&base);
    selection_clear(&current);
    if (made && question.normalizes)
        compared_units_normalize(units);
    if (!made)
        compared_units_clear(units);
    return made ? units : NULL;
}

void changes_json(struct json *json, const struct changes *changes, uint64_t base_total,
                  enum verdict verdict) {
    const struct profile *current = &changes->comparison.profiles[SIDE_CURRENT];
    weighed_json(json, &(struct weighed){*current, changes->caveats});
    json_open_object(json, "base");
    json_quantity(json, "total", base_total, current->unit);
    json_text(json, "verdict", verdict_name(verdict));
    json_flag(json, "normalized", changes->comparison.normalizes);
    json_close_object(json);
}
