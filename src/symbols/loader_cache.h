// /etc/ld.so.cache, in which ldconfig lists the system's libraries.
#pragma once

// The path of the x86-64 library of that name, which the caller frees, or NULL.
char *loader_cache_find(const char *name);
