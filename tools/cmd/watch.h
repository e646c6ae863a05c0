/* `top --watch`: the view again and again, until Ctrl-C, a closed pipe or the JVM's end. */
#ifndef TOOLS_CMD_WATCH_H
#define TOOLS_CMD_WATCH_H

#include "tools/cli/options.h"

/* Returns an exit status. */
int watch_top(const struct options *options, size_t usual_rows);

#endif
