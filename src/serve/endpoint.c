#include "serve/endpoint.h"

#include "serve/session.h"

static const struct endpoint_row endpoints[] = {
    {"recording", recording_answer, false},
    {"report", report_answer, false},
    {"units", units_answer, false},
    {"unit_changes", unit_changes_answer, false},
    {"tree", tree_answer, false},
    {"sites", sites_answer, false},
    {"neighbours", neighbours_answer, false},
    {"histogram", histogram_answer, false},
    {"source", source_answer, false},
    {"open", open_answer, true},
    {"tracks", tracks_answer, false},
    {"memory", memory_answer, false},
    {"peak", peak_answer, false},
    {"functions", functions_answer, false},
    {"annotation", annotation_answer, false},
};

const struct endpoint_row *endpoint_find(const char *name) {
    for (size_t row = 0; row < COUNT_OF(endpoints); row++)
        if (strcmp(endpoints[row].name, name) == 0)
            return &endpoints[row];
    return NULL;
}

char *endpoint_ask(endpoint *answer, struct session *session, const struct request *request,
                   struct error *error) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) {
        error_set(error, "cannot make room for the answer: %m");
        return NULL;
    }
    struct json *json = json_begin_compact(stream);
    struct selection selection;
    bool answered = selection_make(&selection, session->trace, &request->query.filter, error) &&
                    answer(session, request, &selection, json, error);
    selection_clear(&selection);
    json_end(json);
    bool is_whole = !ferror(stream);
    if (fclose(stream) != 0 || !is_whole)
        answered = error_set(error, "there is not enough memory for the answer");
    if (answered)
        return text;
    free(text);
    return NULL;
}
