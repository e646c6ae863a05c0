/* Marks and counts what lies behind a cut, as walk_behind does, in about half the time, since it keeps no paths. */
#ifndef AGENT_CENSUS_FLOOD_H
#define AGENT_CENSUS_FLOOD_H

#include "agent/census/walk.h"

/* A witness that it meets gets the cut's own node as a further one. */
void flood_behind(struct walk *walk, const struct cut *cut, enum label_tier last);

#endif
