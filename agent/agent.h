/* The agent as a whole. There is one in a process, and it is never freed: callbacks can come after the JVM's death. */
#ifndef AGENT_AGENT_H
#define AGENT_AGENT_H

#include "agent/base/wakeup.h"
#include "agent/gc/old_gen.h"
#include "agent/gc/pauses.h"
#include "agent/gc/tracker.h"
#include "wire/agent_options.h"

#include <jvmti.h>
#include <stdatomic.h>

/* Each field but `stopped_ms`, `old_gen` and `pauses` is set once, before the threads and events that use it. */
struct agent {
    struct agent_options options;
    jvmtiEnv *jvmti;
    int jdk; /* the feature release: 11, 17, ... */
    bool attached;
    uint64_t start_clock_ms, start_wall_ms;
    _Atomic(jfieldID) thread_name_field; /* NULL until the JVM runs */
    atomic_bool sizes_may_wrap;  /* before JDK 21 an event has the size in 32 bits, and the heap is over 4 GiB */
    _Atomic uint64_t stopped_ms; /* the time for which sampling has been off, up to its last start */
    struct wakeup sender_wakeup, sweeper_wakeup;

    struct ledger *ledger;
    struct thinning *thinning;
    struct sampler *sampler;
    struct sentinels *sentinels;
    struct old_gen old_gen;
    struct pauses pauses;
    struct tracker tracker;
    struct sweeper *sweeper;
    struct sender *_Atomic sender; /* the sweeper is running before this is set */
};

/* Milliseconds since the agent was loaded. */
uint64_t agent_time_ms(const struct agent *agent);

/* The same without the time for which sampling was off. Valid only while it is on. */
uint64_t agent_sampling_ms(const struct agent *agent);

#endif
