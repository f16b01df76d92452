// A selection as an SQLite database with the tables of schema.h. A query reads only what it uses:
// large tables are scanned from the recording, and the others are loaded when it names them.
#pragma once

#include "query/caveats.h"

#include <sqlite3.h>
#include <stdio.h>

struct sql_database;

// The selection must outlive it. `measure` is that of memory in the table `profile`.
struct sql_database *sql_open(const struct selection *selection, enum trace_measure measure,
                              struct error *error);
void sql_close(struct sql_database *database);

// Accepts one statement that only reads. The database owns the result. On failure `*fault` is the
// place in `query` that is to blame, or NULL.
sqlite3_stmt *sql_prepare(struct sql_database *database, const char *query, const char **fault,
                          struct error *error);

// Those of all that has been read so far.
const struct caveats *sql_caveats_so_far(const struct sql_database *database);

// Writes every table as a database file. The caller checks the stream, and clears the caveats.
bool sql_write(const struct selection *selection, enum trace_measure measure, FILE *stream,
               uint64_t *rows, struct caveats *caveats, struct error *error);
