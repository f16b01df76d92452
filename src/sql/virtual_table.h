// Lets SQLite scan a table straight from the recording. Private to this layer.
#pragma once

#include "sql/scan.h"

#include <sqlite3.h>

// The source must outlive the connection. Returns SQLite's status.
int sql_add_virtual_table(sqlite3 *connection, struct sql_source *source,
                          const struct sql_table *table);
