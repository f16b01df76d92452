#include "record/other_users.h"

#include "record/process_tree.h"

#include <grp.h>
#include <sys/fsuid.h>
#include <unistd.h>

enum {
    NOBODY = 65534
};

void other_users_add(struct other_users *users, uid_t user, gid_t group) {
    if (!user || user == users->user || geteuid())
        return;
    *users = users->user ? (struct other_users){NOBODY, NOBODY} : (struct other_users){user, group};
}

void other_users_look(struct other_users *users, uint32_t pid) {
    uint32_t user, group;
    if (!geteuid() && process_tree_status(pid, "Uid", &user) && user &&
        process_tree_status(pid, "Gid", &group))
        other_users_add(users, user, group);
}

bool other_users_take_rights(const struct other_users *users, struct error *error) {
    if (!users->user)
        return true;
    setfsgid(users->group);
    setfsuid(users->user);
    // These two tell of a failure only by what the next call returns.
    return (setgroups(0, NULL) == 0 && (gid_t)setfsgid(users->group) == users->group &&
            (uid_t)setfsuid(users->user) == users->user) ||
           error_set(error, "cannot read files with the rights of user %u, who ran the program",
                     users->user);
}

void other_users_restore_rights(const struct other_users *users) {
    if (!users->user)
        return;
    setfsuid(geteuid());
    setfsgid(getegid());
}
