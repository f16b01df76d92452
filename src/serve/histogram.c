#include "query/kinds.h"
#include "render/views/histogram_view.h"
#include "serve/endpoint.h"
#include "serve/session.h"

bool histogram_answer(UNUSED struct session *session, const struct request *request,
                      const struct selection *selection, struct json *json, struct error *error) {
    struct histogram histogram;
    if (!kind_check_category(query_kind(&request->query), selection->category, error) ||
        !histogram_make(&histogram, selection, &request->query, NULL, error))
        return false;
    struct caveats caveats = histogram_caveats(&histogram, selection);
    json_open_object(json, NULL);
    json_text(json, "unit", quantity_unit_name(histogram.unit));
    json_text(json, "counted", histogram.counted);
    histogram_json(json, "buckets", &histogram);
    caveats_json(json, &caveats);
    json_close_object(json);
    caveats_clear(&caveats);
    return true;
}
