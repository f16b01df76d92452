// The pieces of julia_code_part, which names Julia's frames and bounds its stacks.
#pragma once

#include <link.h>

// Functions of the system image and of package images.
void julia_images_notice(const struct link_map *module);
void julia_images_load(void);
void julia_images_start(void);

// Lines that the interpreter runs.
void julia_interpreter_start(void);
