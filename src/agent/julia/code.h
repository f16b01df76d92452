// The pieces of julia_code_part, which names Julia's frames and bounds its stacks.
#pragma once

#include "agent/julia/values.h"

// Functions of the system image and of package images.
void julia_images_load(void);
void julia_images_start(void);

// Lines that the interpreter runs.
void julia_interpreter_start(void);

// The MethodInstance that code was compiled for. Julia passes either that or a CodeInstance,
// depending on its version. NULL if it is neither.
julia_value julia_code_instance(julia_value code);
