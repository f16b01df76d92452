// The `run` functions of the commands, each in the file of its name.
#pragma once

#include "cli/command.h"
