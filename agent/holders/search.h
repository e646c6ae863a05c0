/* The rounds of a search: what each looks for, and when to stop. */
#ifndef AGENT_HOLDERS_SEARCH_H
#define AGENT_HOLDERS_SEARCH_H

#include "agent/holders/chains.h"
#include "agent/holders/request.h"
#include "agent/holders/steps.h"

struct search {
    const struct holders_request *request;
    struct graph graph;
    struct catalog catalog;
    struct walk walk;
    struct steps *steps;
    struct chains chains;
    uint32_t samples[WIRE_ASKED_MAX]; /* their nodes; 0 for one that had died */
    uint64_t allowance_ns;            /* for a pass until it is aborted */
    struct wire_walk result;

    /* Only for search.c. */
    uint64_t start_ms, last_pause_us;
    int aborts;
    bool failed, loaders_known;
};

/* Leaves the chains that it has found, and the result. False if there are none, because the JVM or memory failed. */
bool search_run(struct search *search);

#endif
