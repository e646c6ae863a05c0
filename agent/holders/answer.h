/* Tells the daemon the chains that a search has found. */
#ifndef AGENT_HOLDERS_ANSWER_H
#define AGENT_HOLDERS_ANSWER_H

#include "agent/holders/chains.h"
#include "agent/holders/request.h"
#include "agent/holders/steps.h"

/* `nodes` are those of the request's samples; 0 for one that had died. False if not all chains found room. */
bool answer_chains(const struct holders_request *request, const uint32_t *nodes, const struct graph *graph,
                   const struct chains *chains, const struct steps *steps);

#endif
