#include "agent/gc/lingering.h"

#include <math.h>

/* Shares of the free heap. */
#define STACK_SHARE (1.0 / 64) /* is tracked whole, and about as much again whenever the stack's total grows e-fold */
#define TOTAL_SHARE (1.0 / 8)  /* for all stacks together; from half of that on, every chance falls */
#define OBJECT_SHARE (1.0 / 4) /* one object, however large, may take this */

#define DYING_FLOOR (1.0 / 16) /* a leak may turn into churn */
#define CHANCE_FLOOR 1e-4
#define LEARNING 0.25F /* how far one fate moves a stack's share of survivors */

static double cost_of(const struct lingering *lingering, uint32_t stack, uint64_t size)
{
    return (double)size * fmax(DYING_FLOOR, 1 - lingering->stacks[stack % LINGERING_STACKS].surviving);
}

double lingering_offer(struct lingering *lingering, uint32_t stack, uint64_t size)
{
    float *offered = &lingering->stacks[stack % LINGERING_STACKS].offered;
    double cost = cost_of(lingering, stack, size), free_bytes = fmax(1, lingering->free_bytes);
    double for_stack = fmin(1, free_bytes * STACK_SHARE / fmax(1, *offered));
    double for_all = fmin(1, 2 - 2 * lingering->tracked / (free_bytes * TOTAL_SHARE));
    double for_object = fmin(1, free_bytes * OBJECT_SHARE / cost);
    *offered += (float)cost;
    return fmax(CHANCE_FLOOR, for_stack * for_all * for_object * for_object);
}

void lingering_add(struct lingering *lingering, uint32_t stack, uint64_t size)
{
    lingering->tracked += cost_of(lingering, stack, size);
}

void lingering_note_fate(struct lingering *lingering, uint32_t stack, bool survived)
{
    float *surviving = &lingering->stacks[stack % LINGERING_STACKS].surviving;
    *surviving += ((survived ? 1.0F : 0.0F) - *surviving) * LEARNING;
}

void lingering_restart(struct lingering *lingering)
{
    lingering->tracked = 0;
    for (int stack = 0; stack < LINGERING_STACKS; stack++)
        lingering->stacks[stack].offered = 0;
}
