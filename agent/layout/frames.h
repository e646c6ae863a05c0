/*
 * Finds the methods that threads are running. JVMTI reports a frame only if one of its variables is in use, and to ask
 * it for the stacks would take another pause. But each interpreted frame has its Method and, close by, that one's
 * class.
 */
#ifndef AGENT_LAYOUT_FRAMES_H
#define AGENT_LAYOUT_FRAMES_H

#include "agent/layout/classes.h"

struct frame {
    uintptr_t thread; /* its java.lang.Thread */
    uintptr_t method, mirror;
};

/* Adds the interpreted frames of classes that the JDK's loaders have not defined. False when memory is short. */
bool frames_find(const struct vm *vm, const struct classes *classes, struct pool *frames);

#endif
