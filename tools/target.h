/* What TARGET names: a JVM or a snapshot file. Each function returns an exit status, as those of client.h do. */
#ifndef TOOLS_TARGET_H
#define TOOLS_TARGET_H

#include "tools/client.h"
#include "tools/options.h"

/* Takes NULL. */
bool target_is_file(const char *target);

/* Forces a collection first if --gc was given, and goes back to the peak if --peak was. The caller owns `*profile`. */
int target_profile(const struct options *options, struct profile **profile);

/* The first two targets. --gc collects in the second. The caller owns both profiles, also after a failure. */
int target_pair(const struct options *options, struct profile **before, struct profile **after);

/* The caller owns `*summary`, which is as summary_json makes it. */
int target_summary(const struct options *options, json_t **summary);

/* Has the JVM do something, and gives its summary afterwards. `request` needs a route and a timeout. */
int target_post(const struct options *options, struct request request, json_t **summary);

#endif
