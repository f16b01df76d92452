#include "serve/page_export.h"

#include "query/annotation/stored_functions.h"
#include "query/kinds.h"
#include "render/caption.h"
#include "serve/assets.h"
#include "serve/guard.h"
#include "serve/request.h"
#include "serve/session.h"

enum {
    TREE_COLUMNS = 8000, // several screens, so that a zoom finds detail
    MEMORY_COLUMNS = 1500,
    SITE_ROWS = 500,
    UNIT_ROWS = 500,
    MOST_FUNCTIONS = 50,
    MOST_CODE_BYTES = 64 << 10, // each makes about 40 of JSON
};

struct page {
    struct export_job *job;
    struct session session;
    struct json *json; // of the answers
    struct error *error;
    bool failed;
};

// `variant` may be NULL.
static void store(struct page *page, const char *name, const char *variant,
                  const struct request *request) {
    char *answer = page->failed ? NULL
                                : endpoint_ask(endpoint_find(name)->answer, &page->session, request,
                                               page->error);
    page->failed = !answer;
    if (page->failed)
        return;
    char *key = variant ? allocate_format("%s %s", name, variant) : allocate_copy(name);
    json_verbatim(page->json, key, answer);
    free(key);
    free(answer);
}

static void store_refusal(struct page *page, const char *name, const char *variant,
                          const struct error *refusal) {
    char *key = allocate_format("%s %s", name, variant);
    json_open_object(page->json, key);
    json_text(page->json, "error", refusal->message);
    json_close_object(page->json);
    free(key);
}

static struct request request_of(const struct page *page) {
    struct request request = request_make();
    request.query = *page->job->query;
    request.query.measure = measure_with_stacks(page->job->selection, request.query.measure);
    return request;
}

// The base may lack the kind, which the page then says in its place.
static void store_changes(struct page *page, struct request request, bool normalizes) {
    char *variant = allocate_format("%s %s", request.query.kind, normalizes ? "normalize" : "diff");
    request.diff = true;
    request.normalize = normalizes;
    struct error refusal;
    struct selection selection;
    if (selection_make(&selection, page->session.trace, &request.query.filter, &refusal) &&
        session_compare(&page->session, &selection, &request.query, normalizes, &refusal)) {
        store(page, "tree", variant, &request);
        store(page, "sites", variant, &request);
    } else {
        store_refusal(page, "tree", variant, &refusal);
        store_refusal(page, "sites", variant, &refusal);
    }
    selection_clear(&selection);
    free(variant);
}

static void store_unit_changes(struct page *page) {
    struct request request = request_make();
    request.limit = UNIT_ROWS;
    request.query.measure = page->job->query->measure;
    static const char *const variants[][2] = {
        [UNITS_BY_MEMORY] = {"memory diff", "memory normalize"},
        [UNITS_BY_TIME] = {"time diff", "time normalize"}};
    for (request.sort = 0; request.sort < COUNT_OF(variants); request.sort++) {
        for (size_t normalizes = 0; normalizes < 2; normalizes++) {
            request.normalize = normalizes;
            store(page, "unit_changes", variants[request.sort][normalizes], &request);
        }
    }
}

static void store_kind(const char *kind, void *state) {
    struct page *page = state;
    struct request request = request_of(page);
    request.query.kind = kind;
    request.columns = TREE_COLUMNS;
    request.limit = SITE_ROWS;
    if (!kind_check_category(kind, request.query.filter.category, &(struct error){0}))
        request.query.filter.category = NULL;
    store(page, "tree", kind, &request);
    store(page, "sites", kind, &request);
    if (page->session.base.trace) {
        store_changes(page, request, false);
        store_changes(page, request, true);
    }
    page->job->count++;
}

static void store_memory(struct page *page) {
    struct request request = request_of(page);
    request.columns = MEMORY_COLUMNS;
    for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++) {
        request.query.measure = measure;
        store(page, "memory", query_measure_name(measure), &request);
        store(page, "peak", query_measure_name(measure), &request);
    }
}

// The first of the list, as far as they fit.
static void store_functions(struct page *page) {
    struct request request = request_of(page);
    struct stored_functions functions = {0};
    page->failed =
        page->failed || !stored_functions_make(&functions, page->job->selection, page->error);
    request.query = (struct query){.filter = request.query.filter};
    request.query.filter.category = NULL;
    request.limit = 0;
    uint64_t size = 0;
    ARRAY_EACH (function, functions.rows) {
        size += function->size;
        if (request.limit == MOST_FUNCTIONS || (request.limit && size > MOST_CODE_BYTES))
            break;
        char *number = allocate_format("%u", function->number);
        request.id = (struct optional_number){true, function->number};
        store(page, "annotation", number, &request);
        request.limit++;
        free(number);
    }
    store(page, "functions", NULL, &request);
    free(functions.rows.items);
}

// NULL if nothing is filtered.
static char *describe_filter(const struct filter *filter) {
    char *words = caption_filter(filter), *sentence = NULL;
    if (*words)
        sentence = allocate_format("this page holds only part of the recording: %s%s", words,
                                   filter->category ? "; a category narrows only memory" : "");
    free(words);
    return sentence;
}

static void store_answers(struct page *page) {
    const struct trace *trace = page->session.trace;
    struct request request = request_of(page);
    char *caveat = describe_filter(&request.query.filter);
    char *memory_caveat = allocate_format("the stacks of this page are stored in one measure: %s",
                                          query_measure_name(request.query.measure));
    page->session.caveat = caveat;
    page->session.memory_caveat = memory_caveat;
    json_open_object(page->json, NULL);
    store(page, "recording", NULL, &request);
    store(page, "report", NULL, &request);
    if (kind_is_recorded(trace, KIND_PEAK))
        store_memory(page);
    kinds_visit(trace, store_kind, page);
    store_functions(page);
    if (page->session.base.trace)
        store_unit_changes(page);
    json_close_object(page->json);
    free(caveat);
    free(memory_caveat);
}

// Inside a script, only "</script" and "<!--" mean anything to HTML. JSON has "<" only in strings,
// where an escape can stand for it.
static ssize_t write_escaped(void *stream, const char *text, size_t size) {
    for (size_t index = 0; index < size; index++) {
        if (text[index] == '<')
            fputs_unlocked("\\u003c", stream);
        else
            fputc_unlocked(text[index], stream);
    }
    return (ssize_t)size;
}

static void write_head(FILE *stream, const char *nonce) {
    fprintf(stream,
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "script-src 'nonce-%s'; style-src 'nonce-%s'; img-src data:; base-uri 'none'; "
            "form-action 'none'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>wick</title>\n<link rel=\"icon\" href=\"data:,\">\n"
            "<style nonce=\"%s\">%s</style>\n</head>\n<body>\n"
            "<noscript>This page needs JavaScript.</noscript>\n",
            nonce, nonce, nonce, viewer_style);
}

bool page_export(struct export_job *job, struct error *error) {
    struct token nonce;
    if (!token_make(&nonce, error))
        return false;
    FILE *escaped = fopencookie(job->stream, "w", (cookie_io_functions_t){.write = write_escaped});
    if (!escaped)
        return error_set(error, "cannot write the page: %m");
    struct page page = {
        .job = job,
        .session = {.trace = job->selection->trace, .base = job->base, .withholds_source = true},
        .json = json_begin_compact(escaped),
        .error = error};
    write_head(job->stream, nonce.text);
    fputs("<script id=\"answers\" type=\"application/json\">", job->stream);
    store_answers(&page);
    json_end(page.json);
    fclose(escaped);
    // esbuild escapes "</script" in what it bundles.
    fprintf(job->stream, "</script>\n<script nonce=\"%s\">%s</script>\n</body>\n</html>\n",
            nonce.text, viewer_script);
    session_clear(&page.session);
    job->caveats = caveats_make(job->selection, NULL);
    return !page.failed;
}
