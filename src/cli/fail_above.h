// --fail-above, which makes a comparison a check that a CI job can rest on.
#pragma once

#include "cli/reading.h"

#define FAIL_ABOVE_OPTION                                                              \
    {                                                                                  \
        "fail-above", 0, "PERCENT", "exit with 1 if something grew by more, as in 5%", \
            option_growth_limit, offsetof(struct reading, fail_above)                  \
    }

option_parser option_growth_limit; // struct growth_limit

// Says which the regressions are, and frees them. Fails if there is one, or a flaw.
bool fail_above_decide(regression_list regressions, enum quantity_unit unit,
                       struct growth_limit limit, const struct caveats *flaws, struct error *error);

// Says what a pass is worth, if that is less than the limit suggests.
void fail_above_say_doubts(const struct comparison *comparison, struct growth_limit limit);
