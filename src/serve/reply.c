#include "serve/reply.h"

#include "base/array.h"
#include "formats/json.h"

static const char *const headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cache-Control", "no-store"},
};

static enum MHD_Result send_response(struct MHD_Connection *connection, unsigned status,
                                     struct MHD_Response *response, const char *header,
                                     const char *value) {
    if (!response)
        return MHD_NO;
    bool is_ready = MHD_add_response_header(response, header, value);
    for (size_t row = 0; is_ready && row < COUNT_OF(headers); row++)
        is_ready = MHD_add_response_header(response, headers[row][0], headers[row][1]);
    enum MHD_Result result = is_ready ? MHD_queue_response(connection, status, response) : MHD_NO;
    MHD_destroy_response(response);
    return result;
}

static struct MHD_Response *lasting_text(const char *text) {
    return MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT);
}

enum MHD_Result reply_asset(struct MHD_Connection *connection, const char *type, const char *text) {
    return send_response(connection, MHD_HTTP_OK, lasting_text(text), "Content-Type", type);
}

enum MHD_Result reply_redirect(struct MHD_Connection *connection, const char *location) {
    return send_response(connection, MHD_HTTP_SEE_OTHER, lasting_text(""), "Location", location);
}

static enum MHD_Result send_json(struct MHD_Connection *connection, unsigned status, char *json) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(json), json, MHD_RESPMEM_MUST_FREE);
    if (!response)
        free(json);
    return send_response(connection, status, response, "Content-Type", "application/json");
}

enum MHD_Result reply_json(struct MHD_Connection *connection, char *json) {
    return send_json(connection, MHD_HTTP_OK, json);
}

enum MHD_Result reply_error(struct MHD_Connection *connection, unsigned status,
                            const char *sentence) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return MHD_NO;
    struct json *json = json_begin_compact(stream);
    json_open_object(json, NULL);
    json_text(json, "error", sentence);
    json_close_object(json);
    json_end(json);
    fclose(stream);
    return text ? send_json(connection, status, text) : MHD_NO;
}
