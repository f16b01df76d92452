// The findings on one screen, and as JSON.
#pragma once

#include "query/caveats.h"
#include "query/findings.h"
#include "render/json.h"
#include "render/terminal.h"

void report_print(const struct terminal *terminal, const struct findings *findings,
                  const struct filter *filter);

void report_json(struct json *json, const struct findings *findings, const struct caveats *caveats);
