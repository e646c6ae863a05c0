/* Reads an allocation's stack, class and thread, and enters it in the ledger. All of it runs on the allocating thread.
 */
#ifndef AGENT_SAMPLING_CAPTURE_H
#define AGENT_SAMPLING_CAPTURE_H

#include "agent/gc/tracker.h"
#include "agent/ledger/ledger.h"
#include "agent/sampling/symbols.h"

/* Set before the first event, but for the last field. */
struct capture {
    struct ledger *ledger;
    const struct tracker *tracker;
    size_t depth;                        /* the most frames that a stack keeps */
    _Atomic(jfieldID) thread_name_field; /* NULL until the JVM runs */
};

/* The arguments of a SampledObjectAlloc event. */
struct allocation {
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    jthread thread;
    jobject object;
    jclass class;
    uint64_t size;
};

enum {
    /* 16 KiB, well inside the 80 KiB that HotSpot keeps free for native code below the deepest Java frame. */
    CAPTURE_FRAMES = 1024 + 1
};

struct capture_stack {
    struct symbols_stack walked;
    jvmtiFrameInfo *deep; /* holds the frames if there are more than CAPTURE_FRAMES */
    jvmtiFrameInfo frames[CAPTURE_FRAMES];
};

/* A thinning_site_key for a struct allocation. */
uint64_t capture_site_key(const void *allocation, size_t depth);

/* Walks the stack. capture_record must follow. */
void capture_walk(const struct capture *capture, const struct allocation *allocation, struct capture_stack *stack);

/*
 * Adds the stack, class, thread and object to the sample, records it, and releases the stack. Returns how many of the
 * innermost frames are the JDK's.
 */
size_t capture_record(const struct capture *capture, const struct allocation *allocation, struct capture_stack *stack,
                      struct ledger_sample *sample);

/* Something that the present thread has made outside the heap. */
struct capture_outsider {
    jvmtiEnv *jvmti; /* NULL where the JVM can't be asked for the Java frames */
    JNIEnv *jni;     /* as for symbols_stack_key */
    struct outsider sample;
    const char *name;
    const uint64_t *inner; /* as in struct symbols_stack */
    size_t inner_depth;
};

/* Returns whether the ledger now owns the sample's handle. */
bool capture_outsider(const struct capture *capture, const struct capture_outsider *event);

/* Reports an OutOfMemoryError with the present stack, less its innermost frames. It allocates no Java object. */
void capture_out_of_memory(const struct capture *capture, jvmtiEnv *jvmti, JNIEnv *jni, const char *message,
                           size_t skipped, uint64_t now_ms);

#endif
