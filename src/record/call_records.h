#pragma once

#include "record/agent_records.h"
#include "wire/call_records.h"

#define CALL_PLAYERS
