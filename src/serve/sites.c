#include "query/comparison/compared_sites.h"
#include "render/views/sites_view.h"
#include "serve/endpoint.h"
#include "serve/session.h"

static void site_changes_json(struct json *json, const struct compared_sites *compared,
                              size_t limit) {
    json_open_array(json, "changes");
    for (size_t row = 0; row < compared->sites.rows.count && row < limit; row++) {
        json_open_object(json, NULL);
        json_quantity(json, "base_value", compared->changes[row].base_value, compared->sites.unit);
        json_text(json, "verdict", verdict_name(compared->changes[row].verdict));
        json_close_object(json);
    }
    json_close_array(json);
}

static bool compared_answer(struct session *session, const struct request *request,
                            const struct selection *selection, struct json *json,
                            struct error *error) {
    const struct changes *changes =
        session_compare(session, selection, &request->query, request->normalize, error);
    if (!changes)
        return false;
    struct compared_sites compared = compared_sites_make(&changes->comparison);
    json_open_object(json, NULL);
    changes_json(json, changes, compared.base_total, compared.verdict);
    sites_json(json, "rows", &compared.sites, request->limit);
    site_changes_json(json, &compared, request->limit);
    json_number(json, "row_count", compared.sites.rows.count);
    json_close_object(json);
    compared_sites_clear(&compared);
    return true;
}

bool sites_answer(struct session *session, const struct request *request,
                  const struct selection *selection, struct json *json, struct error *error) {
    if (request->diff)
        return compared_answer(session, request, selection, json, error);
    const struct weighed *weighed = session_weigh(session, selection, &request->query, error);
    if (!weighed)
        return false;
    struct sites sites = sites_make(&weighed->profile);
    json_open_object(json, NULL);
    weighed_json(json, weighed);
    sites_json(json, "rows", &sites, request->limit);
    json_number(json, "row_count", sites.rows.count);
    json_close_object(json);
    sites_clear(&sites);
    return true;
}
