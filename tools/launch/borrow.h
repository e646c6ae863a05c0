/*
 * Gets hold of a JVM for some requests, whether or not it has an agent or a daemon, and lets go of it again. A JVM
 * without the agent gets one that does not sample. One without a daemon visits a private one, as wire/visit.h tells;
 * at the end of that its agent takes back what the requests have changed, even if we are killed.
 */
#ifndef TOOLS_LAUNCH_BORROW_H
#define TOOLS_LAUNCH_BORROW_H

#include "profile/query/summary.h"
#include "tools/launch/private_daemon.h"

struct borrowed {
    char *dir;           /* of the daemon to ask */
    struct summary *jvm; /* as it was found. It may be an ended one that the daemon remembers */
    bool visiting;       /* the daemon is private, so all that it learns is lost with it */

    struct private_daemon daemon;
    int home; /* holds `dir` open, or is -1 */
};

/*
 * `target` is a pid, a name, an id or NULL, and `dir` is where the user expects the daemon. Returns an exit status, and
 * has said why unless that is 0. Call borrow_end either way; `*borrowed` must not move until then.
 */
int borrow_jvm(struct borrowed *borrowed, const char *dir, const char *target);

void borrow_end(struct borrowed *borrowed);

#endif
