#pragma once

#include "record/agent_records.h"
#include "wire/code_records.h"

#define CODE_PLAYERS
