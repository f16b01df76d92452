// V8's CPU profile: a .cpuprofile file, or the pieces of one in a trace. The old form has a tree of
// nodes under "head" and absolute times; the new has a list of "nodes" and deltas.
#pragma once

#include "formats/json/json_import.h"

struct v8_node {
    uint32_t id, location;
    uint64_t hits;
};

struct v8_edge {
    uint32_t parent, child;
};

// Ids are the file's plus one, and zero if they are unreadable.
struct v8_profile {
    struct import *import;
    ARRAY(struct v8_node) nodes;
    ARRAY(struct v8_edge) edges;
    ARRAY(uint32_t) samples;
    ARRAY(double) times;    // microseconds, each since the one before unless it is the old form
    long double start, end; // or NAN
    bool is_old;
};

struct v8_profile v8_profile_make(struct import *import);
void v8_profile_clear(struct v8_profile *profile);

// Leaves the value unread if the key is not one of a profile.
void v8_profile_read_member(struct v8_profile *profile, struct json_reader *reader,
                            const char *key);
void v8_profile_read_sample(struct v8_profile *profile, struct json_reader *reader);

void v8_profile_append(struct v8_profile *profile, const struct v8_profile *piece);

// Adds the samples to the kind cpu.
bool v8_profile_finish(const struct v8_profile *profile, struct json_place place,
                       struct error *error);
