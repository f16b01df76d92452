#include "query/source/source_map.h"

#include <stdbool.h>

const char *source_map_add(const char *rule, void *map) {
    const char *sign = strchr(rule, '=');
    if (!sign || sign == rule || !sign[1])
        return "two paths, as in /build/src=/home/me/src";
    ARRAY_PUSH(((struct source_map *)map)->rules, rule);
    return NULL;
}

static char *apply_rule(const char *rule, const char *path) {
    size_t length = strcspn(rule, "=");
    const char *replacement = rule + length + 1;
    while (length && rule[length - 1] == '/')
        length--;
    if (length == 1 && *rule == '.')
        return *path == '/' ? NULL : allocate_format("%s/%s", replacement, path);
    bool fits = strncmp(rule, path, length) == 0 && (!path[length] || path[length] == '/');
    return fits ? allocate_format("%s%s", replacement, path + length) : NULL;
}

char *source_map_apply(const struct source_map *map, const char *path) {
    char *moved = NULL;
    for (size_t index = 0; !moved && index < map->rules.count; index++)
        moved = apply_rule(map->rules.items[index], path);
    return moved;
}
