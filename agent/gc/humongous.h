/*
 * Watches G1's humongous arrays without a reference to them.
 *
 * G1 frees such an array at the next young pause, but only if nothing refers to it, not even weakly. So the agent notes
 * its address and its header, which holds its identity hash, and looks at the end of each pause whether a humongous
 * object with that header is still there. Only a last-ditch full collection moves one, and the header finds it again.
 */
#ifndef AGENT_GC_HUMONGOUS_H
#define AGENT_GC_HUMONGOUS_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

struct humongous;

/* For a JVM that runs G1. NULL if its regions can't be read, or memory is short. Never freed. */
struct humongous *humongous_new(jvmtiEnv *jvmti);

bool humongous_is(const struct humongous *humongous, uint64_t size);

/* Starts a watch on the array behind a local reference. NULL if it is not as expected, or there is no room. */
void *humongous_watch(struct humongous *humongous, jobject array);

/* Tells a watch from any other pointer. */
bool humongous_owns(const struct humongous *humongous, const void *watch);

bool humongous_is_dead(struct humongous *humongous, const void *watch);
void humongous_release(struct humongous *humongous, void *watch);

/* Of the array, or 0 if it is gone. For a safepoint or a copy of one: it takes no lock. */
uintptr_t humongous_address(const void *watch);

void humongous_pause_started(struct humongous *humongous);
void humongous_pause_ended(struct humongous *humongous);

#endif
