// A table by site, for people and as JSON. Each shows at most `limit` rows.
#pragma once

#include "formats/json.h"
#include "query/sites.h"
#include "render/terminal.h"

void sites_print(const struct terminal *terminal, const struct sites *sites, size_t limit);

// Indented and without titles or counts, as a part of a larger page.
void sites_print_brief(const struct terminal *terminal, const struct sites *sites, size_t limit);

void sites_json(struct json *json, const char *key, const struct sites *sites, size_t limit);
