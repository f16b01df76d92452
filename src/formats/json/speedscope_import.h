// speedscope's own format. A profile's frames, unit and weights may each follow its stacks, so the
// stacks wait in a tree of frame numbers until the file has been read.
#pragma once

#include "formats/json/json_import.h"

struct speedscope;

struct speedscope *speedscope_make(struct import *import);
void speedscope_free(struct speedscope *file);

// The values of "shared" and "profiles".
void speedscope_read_shared(struct speedscope *file, struct json_reader *reader);
void speedscope_read_profiles(struct speedscope *file, struct json_reader *reader);

bool speedscope_finish(struct speedscope *file, struct error *error);
