// What system calls do to the meaning of descriptors.
//
// A descriptor is closed when the call starts, and made when it returns. In that order no thread
// can be seen to reuse a number before another has given it up.
#pragma once

#include "record/kernel/io_request.h"

void io_effects_begin(struct io_files *files, struct io_request *request);
void io_effects_end(struct io_files *files, struct io_request *request);
