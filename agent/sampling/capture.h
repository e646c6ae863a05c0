/* Turns an event into a sample, on the allocating thread: thins it by site, walks its stack and records it. */
#ifndef AGENT_SAMPLING_CAPTURE_H
#define AGENT_SAMPLING_CAPTURE_H

#include "agent/agent.h"

/* The arguments of a SampledObjectAlloc event. */
struct allocation {
    JNIEnv *jni;
    jthread thread;
    jobject object;
    jclass class;
    uint64_t size;
};

/* `chance` is the probability that the allocation got this far. Returns the sample's weight, or 0 if it was thinned. */
double capture_sample(const struct agent *agent, const struct allocation *allocation, double chance, uint64_t *random);

/* Reports an OutOfMemoryError with the stack of the present thread. It allocates nothing in the Java heap. */
void capture_out_of_memory(const struct agent *agent, JNIEnv *jni, const char *message);

#endif
