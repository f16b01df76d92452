// Writes the records that end in two texts.
#pragma once

#include "wire/records.h"

#include <stddef.h>

// To the calling thread's event ring, if it is recorded. Long texts are cut.
void code_text_write(enum record_type type, const uint64_t *fields, size_t field_count,
                     const char *first, size_t first_length, const char *second);
