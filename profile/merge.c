#include "profile/merge.h"

#include "profile/copy.h"
#include "profile/memory.h"
#include "profile/merge_facts.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A death that the merged reservoir may draw, and the garbage that it stands for in its own JVM. */
struct candidate {
    struct profile_death death;
    double bytes;
};

/* Until merge_finish, a sample's `birth_ms` holds its age, and the sum has only the live samples. */
struct merge {
    struct profile *sum;
    struct intern jvms; /* an id is the index of a part */
    struct profile_samples young;
    struct candidate *candidates;
    size_t candidate_count, candidate_capacity;
    double coarsest_draw; /* the most bytes that an entry of a part's reservoir stands for */
};

struct merge *merge_new(void)
{
    struct merge *merge = memory_new(1, sizeof *merge);
    merge->sum = profile_new();
    return merge;
}

/* Pids and the daemons' ids repeat from host to host. The agent's id is random, but the oldest snapshots lack it. */
static uint32_t add_jvm(struct intern *jvms, const struct facts *facts)
{
    char *key = *facts->agent_id ? memory_format("%s", facts->agent_id)
                                 : memory_format("%" PRId64 " %" PRId64, facts->pid, facts->start_ms);
    uint32_t id = intern_add(jvms, key, strlen(key));
    free(key);
    return id;
}

static void add_totals(struct copy *copy)
{
    for (uint32_t id = 0; id < copy->from->origin_keys.count; id++)
        copy_origin(copy, id);
    const struct threads *threads = &copy->from->threads;
    for (uint32_t i = 0; i < threads->keys.count; i++) {
        const struct thread_total *part = &threads->totals[i];
        struct estimate *total = threads_total(&copy->to->threads, intern_key(&threads->names, part->name),
                                               copy_origin(copy, part->origin), copy->to->origin_keys.count);
        if (total)
            estimate_merge(total, &part->allocated);
    }
}

static void add_samples(struct merge *merge, struct copy *copy)
{
    const struct profile *part = copy->from;
    for (size_t i = 0; i < part->samples.count; i++) {
        struct profile_sample sample = part->samples.items[i];
        copy_renumber(copy, &sample);
        sample.birth_ms = estimate_round((double)facts_aged_at(&part->facts) - (double)sample.birth_ms);
        profile_samples_push(profile_is_live(part, &sample) ? &merge->sum->samples : &merge->young, &sample);
    }
}

static void add_candidate(struct merge *merge, struct profile_death death, double bytes)
{
    merge->candidates = memory_grow(merge->candidates, &merge->candidate_capacity, merge->candidate_count + 1,
                                    sizeof *merge->candidates);
    merge->candidates[merge->candidate_count++] = (struct candidate){death, bytes};
}

static void add_garbage(struct merge *merge, struct copy *copy)
{
    const struct profile *part = copy->from;
    bool has_every_death = part->recent.count == part->collected.samples;
    estimate_merge(&merge->sum->collected, &part->collected);
    for (size_t i = 0; i < part->recent.count; i++) {
        struct profile_death death = part->recent.items[i];
        copy_renumber(copy, &death.sample);
        profile_deaths_push(&merge->sum->recent, &death);
        if (has_every_death)
            add_candidate(merge, death, (double)death.sample.size * death.sample.live_weight);
    }
    for (size_t i = 0; !has_every_death && i < part->frequent.count; i++) {
        struct profile_death death = part->frequent.items[i];
        double bytes = part->collected.bytes / (double)part->frequent.count;
        copy_renumber(copy, &death.sample);
        add_candidate(merge, death, bytes);
        merge->coarsest_draw = fmax(merge->coarsest_draw, bytes);
    }
}

bool merge_add(struct merge *merge, const struct profile *part, size_t *twin)
{
    uint32_t known = merge->jvms.count;
    *twin = add_jvm(&merge->jvms, &part->facts);
    if (*twin < known)
        return false;
    struct copy copy = copy_open(part, merge->sum);
    add_totals(&copy);
    add_samples(merge, &copy);
    add_garbage(merge, &copy);
    struct facts facts = part->facts;
    facts.out_of_memory_origin = copy_failed_origin(&copy);
    bool mixed = known > 0 && facts.interval != merge->sum->facts.interval;
    merge_facts(&merge->sum->facts, &facts, known == 0);
    if (mixed)
        merge->sum->coarsest_interval = merge->sum->facts.interval;
    copy_close(&copy);
    return true;
}

/* The live ones come first, so that one number parts them from the young, and each keeps its age on the sum's clock. */
static void number_samples(struct merge *merge)
{
    struct profile *sum = merge->sum;
    sum->facts.examined_below = (int64_t)sum->samples.count + 1;
    for (size_t i = 0; i < merge->young.count; i++)
        profile_samples_push(&sum->samples, &merge->young.items[i]);
    for (size_t i = 0; i < sum->samples.count; i++) {
        struct profile_sample *sample = &sum->samples.items[i];
        sample->number = i + 1;
        sample->birth_ms = facts_aged_at(&sum->facts) - sample->birth_ms;
    }
    sum->facts.last_number = (int64_t)sum->samples.count;
}

/*
 * A reservoir's entries stand for equal bytes, so we draw at even steps through the candidates' bytes. A step finer
 * than the coarsest part's would repeat that part's entries, and the error, which counts entries, would come out too
 * small.
 */
static void draw_frequent(struct merge *merge)
{
    double total = 0, passed = 0;
    for (size_t i = 0; i < merge->candidate_count; i++)
        total += merge->candidates[i].bytes;
    double draws = (double)merge->candidate_count;
    if (merge->coarsest_draw > 0)
        draws = fmin(draws, round(total / merge->coarsest_draw));
    struct profile_deaths *frequent = &merge->sum->frequent;
    for (size_t i = 0; i < merge->candidate_count; i++) {
        passed += merge->candidates[i].bytes;
        while ((double)frequent->count < draws && ((double)frequent->count + 0.5) * total / draws < passed)
            profile_deaths_push(frequent, &merge->candidates[i].death);
    }
}

static int oldest_first(const void *left, const void *right)
{
    const struct profile_death *a = left, *b = right;
    return (a->death_ms > b->death_ms) - (a->death_ms < b->death_ms);
}

struct profile *merge_finish(struct merge *merge)
{
    struct profile *sum = merge->sum;
    number_samples(merge);
    draw_frequent(merge);
    if (sum->recent.count > 0)
        qsort(sum->recent.items, sum->recent.count, sizeof *sum->recent.items, oldest_first);
    intern_clear(&merge->jvms);
    free(merge->young.items);
    free(merge->candidates);
    free(merge);
    return sum;
}
