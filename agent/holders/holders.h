/*
 * Finds the chains of references that keep some samples alive. It tags the samples, and each round over the heap finds
 * the referrers of what is tagged, until it has come back to the roots. docs/verdicts.md has the method.
 */
#ifndef AGENT_HOLDERS_HOLDERS_H
#define AGENT_HOLDERS_HOLDERS_H

#include "agent/agent.h"
#include "wire/records.h"

enum {
    HOLDERS_ERROR_SIZE = 256
};

struct holders_request {
    struct agent *agent;
    JNIEnv *jni;
    uint64_t connection;
    const struct wire_command *command;
    uint64_t heap_used;
    const atomic_bool *cancelled;
    void (*rest)(void *context, uint64_t ms); /* lets the program run between two pauses */
    void *context;
};

/* For the sweeper. Queues the records that come before the reply, and returns NULL; or says why not, in `error`. */
const char *holders_find(const struct holders_request *request, char error[HOLDERS_ERROR_SIZE]);

#endif
