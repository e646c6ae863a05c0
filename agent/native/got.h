/*
 * Redirects the calls that loaded libraries make to some functions, by changing the entries of their global offset
 * tables. No code is changed, so a call that is in flight ends well either way. For one thread at a time.
 */
#ifndef AGENT_NATIVE_GOT_H
#define AGENT_NATIVE_GOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct got_hook {
    const char *name;
    uintptr_t real, hook; /* with no `real` it is left out */
    bool allocates;       /* so it is hooked after those that free */
    bool spares_jvm;
};

/* Changes when a library is loaded. */
uint64_t got_generation(void);

/*
 * Puts the hooks in, or takes them out, and returns in how many libraries they now are. It leaves out the C library,
 * the allocator, the loader, the unwinder, the agent, and any library that uses other functions of those names.
 */
size_t got_switch(const struct got_hook *hooks, size_t count, bool on);

#endif
