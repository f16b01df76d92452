// Fetches debug files from the servers in DEBUGINFOD_URLS. libdebuginfod brings in curl and a TLS
// library, which take longer to load than wick takes to start, so it is loaded on first use.
#pragma once

struct debuginfod_client;

// The file's path in debuginfod's cache, which the caller frees, or NULL. Creates `*client` if
// that is NULL.
char *download_debug_file(struct debuginfod_client **client, const char *build_id);
void download_end(struct debuginfod_client *client);
