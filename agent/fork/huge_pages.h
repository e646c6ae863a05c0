/* Mends the heap's transparent huge pages. The kernel splits each one that the program writes while a child has it. */
#ifndef AGENT_FORK_HUGE_PAGES_H
#define AGENT_FORK_HUGE_PAGES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * For when the child is gone. `advised` says that the JVM asks for such pages; without that, it acts only if the kernel
 * gives them to all. It takes no new memory, and rests half of the time. Before Linux 6.1 it can do nothing.
 */
void huge_pages_mend(uintptr_t low, uintptr_t high, bool advised, const atomic_bool *stop);

#endif
