#include "agent/census/census.h"

#include "agent/census/answer.h"
#include "agent/census/retained.h"

/* Too large for the stack of a thread that is not ours. */
struct census {
    struct walk walk;
    struct rows rows;
};

static void take(struct census *census, const struct census_job *job, struct wire_census_end *end)
{
    struct walk *walk = &census->walk;
    walk_start(walk);
    if (!walk_run(walk, TIERS - 1))
        return;
    extras_settle(&walk->extras, &walk->paths);
    paths_sum(&walk->paths);
    const struct path_node *all = paths_node(&walk->paths, 0);
    end->objects = all->objects;
    end->bytes = all->bytes;
    end->direct_bytes = all->direct;
    end->soft_bytes = 0;
    end->unread = walk->unread;
    for (uint32_t id = 1; id < walk->paths.nodes.count; id++) {
        const struct path_node *node = paths_node(&walk->paths, id);
        if (node->soft && !paths_node(&walk->paths, node->parent)->soft)
            end->soft_bytes += node->bytes;
    }
    if (!rows_find(&census->rows, &walk->paths))
        walk->outcome = CENSUS_NO_MEMORY;
    else if (!job->one_pass)
        retained_find(walk, &census->rows);
    end->walk_bytes = walk_resident(walk) + labels_resident(job->heap->labels) + sizeof *census;
    if (walk->outcome == CENSUS_DONE)
        walk->outcome = answer_emit(walk, &census->rows);
}

enum census_outcome census_take(const struct census_job *job, struct wire_census_end *end)
{
    struct pool memory = {0};
    struct census *census = pool_add(&memory, 1, sizeof *census);
    if (!census)
        return CENSUS_NO_MEMORY;
    if (walk_open(&census->walk, job))
        take(census, job, end);
    else
        census->walk.outcome = CENSUS_NO_MEMORY;
    enum census_outcome outcome = census->walk.outcome;
    walk_close(&census->walk);
    pool_release(&memory);
    return outcome;
}
