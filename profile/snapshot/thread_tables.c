#include "profile/snapshot/thread_tables.h"

size_t snapshot_threads_count(const struct profile *profile)
{
    return profile->threads.keys.count;
}

void snapshot_threads_put(struct snapshot_out *out, size_t row)
{
    const struct threads *threads = &out->profile->threads;
    const struct thread_total *total = &threads->totals[row];
    hprof_put(out->writer, 4, snapshot_out_name(out, intern_key(&threads->names, total->name)));
    hprof_put(out->writer, 4, total->origin);
    snapshot_put_estimate(out, &total->allocated);
}

void snapshot_threads_get(struct snapshot_in *in)
{
    struct profile *profile = in->profile;
    const char *name = symtab_string(&profile->symtab, snapshot_in_string(in, hprof_get(in->reader, 4)));
    uint32_t origin = (uint32_t)hprof_get(in->reader, 4);
    struct estimate allocated = snapshot_get_estimate(in);
    if (!hprof_require(in->reader, origin < profile->origin_keys.count, "a thread's total has no stack and class"))
        return;
    struct estimate *total = threads_total(&profile->threads, name, origin, profile->origin_keys.count);
    if (total)
        estimate_merge(total, &allocated);
}
