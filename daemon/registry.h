/* The JVMs that the daemon knows, running or ended, and which of them a person means. */
#ifndef DAEMON_REGISTRY_H
#define DAEMON_REGISTRY_H

#include "daemon/access.h"
#include "daemon/conf.h"
#include "daemon/store.h"
#include "wire/records.h"

#include <sys/socket.h>

enum {
    REGISTRY_ENDED_MAX = 64
};

struct session;

struct jvm {
    struct jvm *prev, *next;
    uint64_t agent_id;
    struct store *store;
    struct facts *facts;        /* the store's */
    struct session *session;    /* NULL once it has ended */
    uint64_t ended;             /* rises with each JVM that ends; 0 while it runs */
    unsigned holds;             /* it is not forgotten while a request holds it */
    int64_t forced_collections; /* facts->collections after the last forced collection */
};

/* Starts zeroed, but for `config` and `limits`. */
struct registry {
    const struct conf *conf;
    struct store_limits limits;
    struct jvm *jvms; /* in order of arrival */
    uint64_t endings;
};

/* The JVM with this agent id and user, or NULL. */
struct jvm *registry_recognize(const struct registry *registry, uint64_t agent_id, uid_t uid);

/* Marks the JVM as running. One that is new is added, and makes the registry forget ended ones over the limit. */
struct jvm *registry_arrive(struct registry *registry, const struct wire_hello *hello, const struct ucred *peer);

/* `state` is FACT_EXITED or FACT_LOST. */
void registry_end(struct registry *registry, struct jvm *jvm, const char *state);

/*
 * The JVM that `target` means: an id, a pid, a name, a class's simple name, or NULL for the only one. On failure
 * returns NULL, and sets `*ambiguous` and `*error`, a sentence that the caller frees. Both know only of
 * the JVMs that `access` allows.
 */
struct jvm *registry_choose(const struct registry *registry, struct access access, const char *target, bool *ambiguous,
                            char **error);

void registry_clear(struct registry *registry);

#endif
