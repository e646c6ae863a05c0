/* Forks the JVM, and cuts the child off from all that the program or its operator could notice. */
#ifndef AGENT_FORK_CHILD_H
#define AGENT_FORK_CHILD_H

#include "agent/fork/mappings.h"

#include <sys/types.h>

#define CHILD_NAME "heapsample-fork"

/*
 * As fork, but no atfork handler runs, the child's end sends no signal, and only a wait with __WALL sees it. The child
 * has no descriptor, no signal handler and no shared memory but the mapping at `kept`. It dies with the calling thread,
 * and from then on it is bound by call_filter.h. It must not count on malloc. In the child,
 * `heap` is read anew between its bounds.
 */
pid_t child_fork(const void *kept, int niceness, struct mappings_heap *heap);

#endif
