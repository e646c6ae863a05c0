/* `top --watch`: the view again and again, until Ctrl-C, a closed pipe or the JVM's end. */
#ifndef TOOLS_WATCH_H
#define TOOLS_WATCH_H

#include "tools/options.h"

/* Returns an exit status. */
int watch_top(const struct options *options, size_t usual_rows);

#endif
