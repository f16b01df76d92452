// A histogram as bars, and as JSON. Both run from the first bucket that has anything to the last.
#pragma once

#include "formats/json.h"
#include "query/caveats.h"
#include "query/histogram.h"
#include "render/terminal.h"

void histogram_print(const struct terminal *terminal, const struct histogram *histogram);
void histogram_json(struct json *json, const char *key, const struct histogram *histogram);

struct caveats histogram_caveats(const struct histogram *histogram,
                                 const struct selection *selection);
