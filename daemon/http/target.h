/* Which JVM a person means. */
#ifndef DAEMON_HTTP_TARGET_H
#define DAEMON_HTTP_TARGET_H

#include "daemon/base/access.h"
#include "daemon/state/registry.h"

/*
 * The JVM that `target` means: an id, a pid, a name, a class's simple name, or NULL for the only one. On failure
 * returns NULL, and sets `*ambiguous` and `*error`, a sentence that the caller frees. Both know only of
 * the JVMs that `access` allows.
 */
struct jvm *target_choose(const struct registry *registry, struct access access, const char *target, bool *ambiguous,
                          char **error);

#endif
