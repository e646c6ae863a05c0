/*
 * Has a running JVM show which of its objects are garbage, without a long pause: by a census, or under ZGC, which
 * allows no fork, by a collection.
 */
#ifndef TOOLS_CLIENT_CONFIRM_H
#define TOOLS_CLIENT_CONFIRM_H

#include "tools/cli/options.h"
#include "tools/client/client.h"

/* Whether it takes a collection in this JVM. With --max-pause it is always a census. */
bool confirm_collects(const struct jvm_info *facts, const struct options *options);

/*
 * One census or collection; `request` needs a folder and a JVM. It waits for a census that is under way. After a
 * failure, `*refusal` is a new string with the reason, or NULL if that has been said.
 */
bool confirm_once(struct request request, const struct jvm_info *facts, const struct options *options, char **refusal);

/* For `leaks`: as many as its answer needs, three at most. Says what it does, and replaces `*profile` after each. */
void confirm_growth(const struct options *options, struct profile **profile);

#endif
