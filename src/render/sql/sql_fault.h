// The place of a mistake in an SQL query.
#pragma once

#include <stdio.h>

// The line of the query that `fault` is in, with a mark under it.
void sql_print_fault(FILE *stream, const char *query, const char *fault);
