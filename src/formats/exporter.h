// What every exporter looks like. Each is one file here and one row in src/cli/export.c.
#pragma once

#include "query/comparison/comparison.h"

#include <stdio.h>

struct export_job {
    const struct selection *selection;
    const struct query *query;
    struct comparison_base base;
    FILE *stream;           // the caller checks it for errors
    struct caveats caveats; // what the output lacks; the exporter sets it, and the caller clears it
    uint64_t count;         // of the things written
};

typedef bool exporter(struct export_job *job, struct error *error);

exporter pprof_export;
exporter perfetto_export;
exporter precompile_export;
exporter sqlite_export;
exporter speedscope_export;
