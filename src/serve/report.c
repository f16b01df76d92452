#include "render/report/report_view.h"
#include "serve/endpoint.h"

bool report_answer(UNUSED struct session *session, const struct request *request,
                   const struct selection *selection, struct json *json, struct error *error) {
    struct findings findings;
    bool made = findings_make(&findings, selection, &request->query, report_json_room(), error);
    if (made) {
        struct caveats caveats = caveats_make(selection, NULL);
        report_json(json, &findings, &caveats);
        caveats_clear(&caveats);
    }
    findings_clear(&findings);
    return made;
}
