// The tables of `wick sql`, as a file for any program that reads SQLite.
#include "formats/exporter.h"
#include "sql/database.h"

bool sqlite_export(struct export_job *job, struct error *error) {
    return sql_write(job->selection, job->query->measure, job->stream, &job->count, &job->caveats,
                     error);
}
