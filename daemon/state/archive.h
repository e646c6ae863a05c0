/* Decides when checkpoints, post-mortems and incidents are saved, and brings them back. */
#ifndef DAEMON_STATE_ARCHIVE_H
#define DAEMON_STATE_ARCHIVE_H

#include "daemon/state/registry.h"

#include <event2/event.h>

struct archive;

/* Fills the registry from the state folder. Says why when it returns NULL. */
struct archive *archive_open(struct registry *registry, struct event_base *base);

/* Saves all that is unsaved, and waits for it. Call it while the sessions are open, so that their JVMs still run. */
void archive_close(struct archive *archive);

/* Close it first. */
void archive_free(struct archive *archive);

/* Saves a JVM soon: one that has ended as a post-mortem, which frees its store. Does nothing once closed. */
void archive_save(struct archive *archive, struct jvm *jvm);

/*
 * Saves a copy of a running JVM's profile, under an id of its own. Returns false if that must wait for others: the
 * caller then leaves the profile as it is, until `taken` is called or it drops the incident.
 */
bool archive_save_incident(struct archive *archive, struct jvm *jvm, void (*taken)(void *context), void *context);

/* Logs and counts an incident that will not be saved, and takes it out of the queue if it waits. `why` is static. */
void archive_drop_incident(struct archive *archive, struct jvm *jvm, const char *why);

/* Blocks until no incident waits or is being written. */
void archive_finish_incidents(struct archive *archive);

#endif
