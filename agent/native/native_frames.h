/* The native frames of the present thread, defined in the ledger. */
#ifndef AGENT_NATIVE_NATIVE_FRAMES_H
#define AGENT_NATIVE_NATIVE_FRAMES_H

#include "agent/ledger/ledger.h"

enum {
    NATIVE_FRAMES_MAX = 24
};

struct native_frames {
    uint64_t ids[NATIVE_FRAMES_MAX]; /* innermost first, up to the first that is in no library, such as a Java one */
    size_t depth;
    bool in_jvm;      /* one is libjvm's */
    char library[64]; /* the innermost that is no language's runtime */
};

/* Loads the unwinder, if the system has it. Without it a stack has only its first frame. */
void native_frames_open(void);

/* Starts at the frame that returns to `caller`. It calls nothing of the JVM. */
void native_frames_read(struct ledger *ledger, uintptr_t caller, struct native_frames *frames);

#endif
