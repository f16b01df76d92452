#include "serve/endpoint.h"

bool memory_answer(struct session *session, const struct request *request,
                   const struct selection *selection, struct json *json, struct error *error) {
    (void)session, (void)request, (void)selection, (void)json;
    return error_set(error, "this build has no answer for memory");
}
