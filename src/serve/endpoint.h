// The questions that the page can ask. viewer/app/answers.ts gives each one's parameters and JSON.
//
// An endpoint knows nothing of HTTP, so an exported page stores the answers of the same functions.
// Each is one file here and one row in endpoint.c. Requests are answered one at a time, on one
// thread.
#pragma once

#include "formats/json.h"
#include "query/units.h"

enum {
    REQUEST_MOST_COLUMNS = 16384,
    REQUEST_MOST_ROWS = 100000,
};

// The parameters of all endpoints. Texts are NULL unless given, and last until the answer is made.
struct request {
    struct query query;
    uint64_t columns; // from 1 to REQUEST_MOST_COLUMNS
    uint64_t limit;   // up to REQUEST_MOST_ROWS, which is the default
    uint64_t offset, line;
    struct optional_number id;
    enum unit_order sort;
    bool intel, diff, normalize;
    const char *zoom, *search, *function, *file, *match;
};

struct session;

#define UNUSED __attribute__((unused)) // for the parameters that an endpoint does not need

// Writes one JSON value. `selection` is that of the request's filter. After a failure, whatever was
// written is thrown away.
typedef bool endpoint(struct session *session, const struct request *request,
                      const struct selection *selection, struct json *json, struct error *error);

endpoint recording_answer, report_answer, units_answer, tree_answer, sites_answer;
endpoint unit_changes_answer, neighbours_answer, histogram_answer, source_answer, open_answer;
endpoint tracks_answer, memory_answer, peak_answer, functions_answer, annotation_answer;

struct endpoint_row {
    const char *name;
    endpoint *answer;
    bool acts; // it does more than answer, so it takes POST
};

// NULL if there is none of that name.
const struct endpoint_row *endpoint_find(const char *name);

// Returns the answer as JSON, which the caller frees, or NULL on failure.
char *endpoint_ask(endpoint *answer, struct session *session, const struct request *request,
                   struct error *error);
