/*
 * Decides which events are worth a stack walk, from a key of their top few frames.
 *
 * Two rules apply, and the stricter wins. A site whose samples die is kept less the more it has been seen, and one
 * whose samples survive is kept whole. And when walks come faster than the user's rate, the busiest sites give way
 * first. Both look only at the past, so an event's probability is fixed before its own fate is known.
 */
#ifndef AGENT_THINNING_H
#define AGENT_THINNING_H

#include <stdbool.h>
#include <stdint.h>

enum {
    THINNING_NO_SITE = UINT16_MAX
};

struct thinning;

/* NULL when memory is short. */
struct thinning *thinning_new(void);
void thinning_free(struct thinning *thinning);

/* The most walks a second; 0 turns thinning off. Forgets what was learnt about sites. */
void thinning_set_rate(struct thinning *thinning, uint64_t rate, uint64_t now_ms);
uint64_t thinning_rate(const struct thinning *thinning);

struct thinning_advice {
    double keep; /* the probability */
    bool vague;  /* the key says too little: ask again with more frames, and ignore `keep` */
};

/* For any thread. Takes no lock and writes nothing. */
struct thinning_advice thinning_ask(const struct thinning *thinning, uint64_t key);

/* Counts an event that was kept with the probability `keep`. Returns its site, to report its fate with. */
uint16_t thinning_kept(struct thinning *thinning, uint64_t key, double keep, uint64_t now_ms);

/* Notes that the key's frames are all the JDK's, which churn and leaks alike go through. */
void thinning_mark_vague(struct thinning *thinning, uint64_t key);

/*
 * The rest is for one thread. A sweep reports the fate of every examined sample, with the bytes that it stands for,
 * and then ends. A site may have changed hands by then, which costs precision and no bias.
 */
void thinning_died(struct thinning *thinning, uint16_t site, double bytes);
void thinning_survived(struct thinning *thinning, uint16_t site, double bytes, uint64_t age_ms);
void thinning_end_sweep(struct thinning *thinning);

/* Lets time pass and applies the sweeps. Call it several times a second. */
void thinning_tick(struct thinning *thinning, uint64_t now_ms);

#endif
