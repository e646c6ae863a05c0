/* Where the JVM can't fork: works out how long a census inside it would pause it, and takes one if that is accepted. */
#ifndef AGENT_FORK_LONG_PAUSE_H
#define AGENT_FORK_LONG_PAUSE_H

#include "agent/fork/walk.h"

struct long_pause {
    const char *why_no_fork;
    uint64_t accepted_ms;         /* 0 for none */
    struct ledger_totals counted; /* by the last census; zero if there was none */
    const struct headroom *headroom;
};

/* Leaves the result DONE or FAILED. It pauses nothing unless the estimate fits, and then no longer than is accepted. */
void long_pause_take(const struct walk_job *job, struct long_pause pause);

#endif
