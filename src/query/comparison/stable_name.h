// Names without the parts that differ between two builds or two runs of the same code: addresses,
// the numbers of clones, closures and processes, temporary names, and build folders.
#pragma once

// Of each absolute path in the name, the file and `folders` folders are kept. The caller frees the
// result.
char *stable_name(const char *name, unsigned folders);
