// A table by site, for people and as JSON. Each shows at most `limit` rows.
#pragma once

#include "formats/json.h"
#include "query/stacks/sites.h"
#include "render/table.h"

void sites_print(const struct terminal *terminal, const struct sites *sites, size_t limit);

// Indented and without titles or counts, as a part of a larger page.
void sites_print_brief(const struct terminal *terminal, const struct sites *sites, size_t limit);

void sites_json(struct json *json, const char *key, const struct sites *sites, size_t limit);

// The same, with more fields in each row.
typedef void site_extender(struct json *json, size_t row, const void *state);
void sites_json_with(struct json *json, const char *key, const struct sites *sites, size_t limit,
                     site_extender *extend, const void *state);

// For other tables of sites: the columns that say which site a row is, and the detail as shown.
struct table_column sites_name_column(const struct sites *sites, bool is_brief);
struct table_column sites_label_column(const struct sites *sites);
struct table_column sites_detail_column(const struct sites *sites);
const char *sites_detail(const struct sites *sites, const struct site *site);
void sites_add_place(struct table *table, const struct site *site); // its line, or else its module
