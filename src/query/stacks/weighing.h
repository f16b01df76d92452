// The ways to fill a profile. Private to this layer.
#pragma once

#include "query/stacks/profile.h"

bool weigh_events(struct profile *profile, const struct selection *selection,
                  const struct query *query, struct error *error);
bool weigh_wall(struct profile *profile, const struct selection *selection,
                const struct query *query, struct error *error);
// For a profile that keeps its order. `with_nested` also has the spans that those selected enclose.
bool weigh_wall_steps(struct profile *profile, const struct selection *selection,
                      const struct selection *with_nested, struct error *error);
bool weigh_memory(struct profile *profile, const struct selection *selection,
                  const struct query *query, struct error *error);
