/*
 * Works out what clearing each heavy holder would free, and who else holds its objects.
 *
 * A dominator tree would take tens of bytes for each object. This takes two bits, and serves many holders in one more
 * pass. It walks from the roots with all their references cut, which marks what stays in any case. Then it walks behind
 * each cut in turn: what a second one reaches is shared, and the rest is retained.
 */
#ifndef AGENT_CENSUS_RETAINED_H
#define AGENT_CENSUS_RETAINED_H

#include "agent/census/rows.h"
#include "agent/census/walk.h"

/* After the first pass. Sets the rows' retained sizes and sharers, and the further nodes of the witnesses. */
void retained_find(struct walk *walk, struct rows *rows);

#endif
