#include "daemon/metrics/metrics.h"

#include "daemon/metrics/metrics_daemon.h"
#include "daemon/metrics/metrics_jvm.h"
#include "profile/util/memory.h"

#include <stdlib.h>

void metrics_write(const struct registry *registry, const struct jvm *only, bool named, FILE *out)
{
    if (!only)
        metrics_daemon_write(registry, out);
    const struct profile **profiles = NULL;
    size_t count = 0, capacity = 0;
    for (const struct jvm *jvm = registry->jvms; jvm; jvm = jvm->next) {
        if (jvm->ended || (only && jvm != only))
            continue;
        profiles = memory_grow(profiles, &capacity, count + 1, sizeof(const struct profile *));
        profiles[count++] = store_settle(jvm->store);
    }
    if (count > 0)
        metrics_jvm_write(profiles, count, registry->conf->metrics_sites, named, out);
    free(profiles);
}
