// The users other than root that root's recorder has seen the program run as. A program names its
// own source files, so it must not get one stored that it could not have read itself.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

// A zeroed one has seen none.
struct other_users {
    uid_t user; // nobody, if there were several
    gid_t group;
};

void other_users_add(struct other_users *users, uid_t user, gid_t group);

// Adds the one that a process has now.
void other_users_look(struct other_users *users, uint32_t pid);

// Between these two, this thread opens files with that user's rights. The first also drops wick's
// supplementary groups, for good. Without such a user they do nothing.
bool other_users_take_rights(const struct other_users *users, struct error *error);
void other_users_restore_rights(const struct other_users *users);
