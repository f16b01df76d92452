#include "render/sites_view.h"
#include "serve/endpoint.h"
#include "serve/session.h"

bool sites_answer(struct session *session, const struct request *request,
                  const struct selection *selection, struct json *json, struct error *error) {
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
