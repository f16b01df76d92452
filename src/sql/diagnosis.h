// Turns SQLite's refusal of a query into a message that helps. Private to this layer.
#pragma once

#include "base/error.h"

#include <sqlite3.h>

// The name in "no such table: NAME" without its database, or NULL if the last error was another.
const char *sql_missing_table(sqlite3 *connection);

// Describes the last error, and returns the place in `query` that is to blame, or NULL.
const char *sql_diagnose(sqlite3 *connection, const char *query, struct error *error);
