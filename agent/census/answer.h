/* Turns a finished walk into the records of wire/census.h, within their bounds. */
#ifndef AGENT_CENSUS_ANSWER_H
#define AGENT_CENSUS_ANSWER_H

#include "agent/census/rows.h"
#include "agent/census/walk.h"

/* Gives them to the job's `emit`. It reorders the rows. */
enum census_outcome answer_emit(const struct walk *walk, struct rows *rows);

#endif
