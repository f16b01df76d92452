// Finds the files that Julia's debug data names. Base has paths relative to its own folder, and the
// compiler and the standard library have those of the machine that built them.
#pragma once

// `root` is an installation's share/julia. Gives the file as it is if that has no such file. The
// caller frees the result.
char *julia_source_path(const char *root, const char *file);
