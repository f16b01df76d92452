// HTTP responses, all with the headers that confine the page.
#pragma once

#include <microhttpd.h>

// `text` must outlive the server.
enum MHD_Result reply_asset(struct MHD_Connection *connection, const char *type, const char *text);

// Frees `json`.
enum MHD_Result reply_json(struct MHD_Connection *connection, char *json);

// The body is {"error": sentence}.
enum MHD_Result reply_error(struct MHD_Connection *connection, unsigned status,
                            const char *sentence);

enum MHD_Result reply_redirect(struct MHD_Connection *connection, const char *location);
