/* The part of `diagnose` that deals with the JVM: sampling, the censuses, and the wait between them. */
#ifndef TOOLS_CMD_DIAGNOSE_WATCH_H
#define TOOLS_CMD_DIAGNOSE_WATCH_H

#include "tools/launch/borrow.h"
#include "tools/view/diagnose_view.h"

/*
 * Leaves sampling as it was. Returns an exit status, and has said why unless that is 0; a JVM that ends or refuses
 * something is no failure. The caller owns `*profile` and clears `*watch`, either way.
 */
int diagnose_watch(const struct borrowed *borrowed, const struct options *options, struct profile **profile,
                   struct diagnose_watch *watch);

#endif
