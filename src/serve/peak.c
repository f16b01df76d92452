#include "query/memory/memory_chart.h"
#include "query/summaries.h"
#include "serve/endpoint.h"

bool peak_answer(UNUSED struct session *session, const struct request *request,
                 const struct selection *selection, struct json *json, struct error *error) {
    summaries_keep(selection->trace);
    struct memory_peak peak;
    if (!memory_peak_find(&peak, selection, request->query.measure, error))
        return false;
    json_open_object(json, NULL);
    json_number(json, "bytes", peak.bytes);
    json_number(json, "time", peak.time);
    json_text(json, "measure", query_measure_name(peak.measure));
    json_close_object(json);
    return true;
}
