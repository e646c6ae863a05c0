/* What a search for holders is given: the daemon's question, and the means to answer it. */
#ifndef AGENT_HOLDERS_REQUEST_H
#define AGENT_HOLDERS_REQUEST_H

#include "agent/gc/tracker.h"
#include "agent/ledger/ledger.h"

struct holders_request {
    JNIEnv *jni;
    int jdk;
    struct ledger *ledger;
    const struct tracker *tracker;
    uint64_t connection;
    const struct wire_command *command;
    uint64_t heap_used;
    const atomic_bool *cancelled;
    void (*rest)(void *context, uint64_t ms); /* lets the program run between two pauses */
    void *context;
};

#endif
