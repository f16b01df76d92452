// Turns a finished call that moved or synced bytes into rows of the file.
#pragma once

#include "record/kernel/io_request.h"

// Returns how many rows it made.
unsigned io_rows_write(struct io_files *files, const struct io_request *request);
