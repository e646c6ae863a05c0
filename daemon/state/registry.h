/* The JVMs that the daemon knows, running or ended. */
#ifndef DAEMON_STATE_REGISTRY_H
#define DAEMON_STATE_REGISTRY_H

#include "daemon/conf/conf.h"
#include "daemon/state/statefile.h"
#include "daemon/store/store.h"
#include "wire/records.h"

#include <sys/socket.h>

struct jvm {
    struct jvm *prev, *next;
    uint64_t agent_id;
    struct store *store;        /* NULL once it is shelved: it has ended, and its file holds it */
    struct summary *summary;    /* stands for a shelved one; read it through registry_summary */
    struct jvm_info *facts;     /* the store's, or else the summary's */
    uint64_t ended;             /* rises with each JVM that ends; 0 while it runs */
    int64_t ended_ms;           /* when this daemon saw it end, or 0 */
    unsigned holds;             /* it is not forgotten while a request holds it */
    int64_t forced_collections; /* facts->collections after the last forced collection */
    int64_t incident_ms;        /* when its last incident was saved, or 0 */
    /* For the censuses that come unasked. Those that confirm growth must not use up the allowance of the others. */
    struct jvm_allowance {
        int64_t rested_s; /* by the monotonic clock; each census puts it off */
        bool refused;     /* the last came too soon */
    } confirming_censuses, other_censuses;
    struct statefile file;
    struct statefile_fetched fetched; /* of a shelved one: if set, registry_arrive takes this and reads no file */
    uint64_t saved_print;             /* tells whether it has changed since it was saved */
    bool save_due, saving, save_failed;
};

/* Starts zeroed, but for `conf` and `limits`. */
struct registry {
    const struct conf *conf;
    struct store_limits limits;
    struct jvm *jvms; /* in order of arrival */
    uint64_t endings;
};

/* The latest JVM with this agent id and user, or NULL. */
struct jvm *registry_recognize(const struct registry *registry, uint64_t agent_id, uid_t uid);

/*
 * Marks the JVM as running. One that is new is added, and one that is shelved gets its store back from its file. If
 * that is whole but can't be read now, it stays as an ended JVM, and the running one is added under a new id.
 */
struct jvm *registry_arrive(struct registry *registry, const struct wire_hello *hello, const struct ucred *peer);

/* `state` is FACT_EXITED or FACT_LOST. */
void registry_end(struct registry *registry, struct jvm *jvm, const char *state);

/* The JVM or incident with the id that `list` shows, or NULL. */
struct jvm *registry_find(const struct registry *registry, const char *id);

/* Up to date. It is the JVM's own, and lasts until the next call or until the JVM changes. */
const struct summary *registry_summary(struct jvm *jvm);

/* A new profile from a shelved JVM's file, or NULL. */
struct profile *registry_read(const struct registry *registry, const struct jvm *jvm);

/* Adds an ended JVM from the state folder, shelved. Returns false if the id is taken, or its file can't be read. */
bool registry_load(struct registry *registry, const char *id);

/* Frees an ended JVM's store, and lets its file stand for it. Returns false, and changes nothing, without a file. */
bool registry_shelve(const struct registry *registry, struct jvm *jvm);

/* Writes the first id from `wanted` on that no JVM and no file has. */
void registry_free_id(const struct registry *registry, uint32_t wanted, char id[FACT_TEXT_SIZE]);

/* Frees a JVM that has ended and that nothing holds. Its files stay. */
void registry_forget(struct registry *registry, struct jvm *jvm);

void registry_clear(struct registry *registry);

#endif
