/* --fail-on-growth, which `leaks`, `diagnose` and `run` take. */
#ifndef TOOLS_CMD_GROWTH_CHECK_H
#define TOOLS_CMD_GROWTH_CHECK_H

#include "tools/view/verdict.h"

/* The exit status that the option asks for, or 0 without it. Says why it is not 0, unless told to be `quiet`. */
int growth_check(const struct verdict *verdict, const struct options *options, bool quiet);

#endif
