/*
 * Finds the chains of references that keep some samples alive. It tags the samples, and each round over the heap finds
 * the referrers of what is tagged, until it has come back to the roots. docs/verdicts.md has the method.
 */
#ifndef AGENT_HOLDERS_HOLDERS_H
#define AGENT_HOLDERS_HOLDERS_H

#include "agent/holders/request.h"

enum {
    HOLDERS_ERROR_SIZE = 256
};

/* For the sweeper. Queues the records that come before the reply, and returns NULL; or says why not, in `error`. */
const char *holders_find(const struct holders_request *request, char error[HOLDERS_ERROR_SIZE]);

#endif
