#include "agent/ledger/lingering.h"

#include <math.h>

/* Shares of the free heap. With a sixth of it pinned, generational ZGC was measured to run twice the young cycles. */
#define SURVIVING_SHARE (1.0 / 8) /* for a stack whose objects may all be alive */
#define DYING_SHARE (1.0 / 512)   /* for all stacks together whose objects die */
#define TOTAL_SHARE (1.0 / 4)     /* from half of this on, every chance falls */
#define NOISE_SHARE (1.0 / 16)    /* of the used heap after a collection, which includes what was allocated meanwhile */

#define CHANCE_FLOOR 1e-4
#define LEARNING 0.5F     /* how far one fate moves a stack's `leaning` */
#define FORGETTING 0.875F /* what a period leaves of it, since churn may turn into a leak, and a leak into churn */

static double surviving(const struct lingering_stack *stack)
{
    return fminf(1 - stack->vanished, (1 + stack->leaning) / 2);
}

double lingering_chance(const struct lingering *lingering, uint32_t stack)
{
    const struct lingering_stack *own = &lingering->stacks[stack % LINGERING_STACKS];
    double share =
        fmax(SURVIVING_SHARE * surviving(own) * surviving(own), DYING_SHARE / fmax(1, lingering->dying_stacks));
    /* The heap may have filled since the last collection, so only a stack that has had survivors counts on that one. */
    double free_bytes = own->leaning > 0 ? lingering->free : fmax(0, lingering->max - lingering->used);
    return fmax(CHANCE_FLOOR, fmin(1, free_bytes * share / fmaxf(1, own->offered)));
}

double lingering_offer(struct lingering *lingering, uint32_t stack, uint64_t size)
{
    double total = fmax(1, lingering->free * TOTAL_SHARE);
    double for_all = fmin(1, 2 - 2 * lingering->tracked / total), for_object = fmin(1, total / (double)size);
    double chance = lingering_chance(lingering, stack) * for_all * for_object * for_object;
    lingering->stacks[stack % LINGERING_STACKS].offered += (float)size;
    lingering->stacks[stack % LINGERING_STACKS].since_lowest += (float)size;
    return fmax(CHANCE_FLOOR, chance);
}

bool lingering_see_heap(struct lingering *lingering, uint64_t used, uint64_t max)
{
    bool fell = (double)used < lingering->used || lingering->lowest == 0;
    lingering->used = (double)used;
    lingering->max = (double)max;
    if (!fell)
        return false;
    bool lowest = lingering->used < lingering->lowest || lingering->lowest == 0;
    if (lowest)
        lingering->lowest = lingering->used;
    lingering->free = fmax(0, lingering->max - lingering->used);
    double growth = lingering->used - lingering->lowest + lingering->free * NOISE_SHARE;
    lingering->dying_stacks = 0;
    for (struct lingering_stack *stack = lingering->stacks; stack < lingering->stacks + LINGERING_STACKS; stack++) {
        /* A new low says nothing of what came before it. */
        if (lowest)
            stack->since_lowest = 0;
        else if (stack->since_lowest > growth)
            stack->vanished = fmaxf(stack->vanished, (float)(1 - growth / stack->since_lowest));
        lingering->dying_stacks += stack->offered > 0 && surviving(stack) < 0.25;
    }
    return true;
}

void lingering_restart(struct lingering *lingering)
{
    lingering->lowest = lingering->used;
    for (struct lingering_stack *stack = lingering->stacks; stack < lingering->stacks + LINGERING_STACKS; stack++)
        *stack = (struct lingering_stack){.leaning = (float)(2 * surviving(stack) - 1) * FORGETTING};
}

void lingering_note_fate(struct lingering *lingering, uint32_t stack, bool died)
{
    float *leaning = &lingering->stacks[stack % LINGERING_STACKS].leaning;
    *leaning += ((died ? -1.0F : 1.0F) - *leaning) * LEARNING;
}
