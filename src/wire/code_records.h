#pragma once

#include "wire/records.h"
