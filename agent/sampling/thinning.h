/*
 * Decides which events are worth a stack walk. Every rule looks only at the past, so an event's probability is fixed
 * before its own fate is known. docs/accuracy.md gives the rules and their reasons.
 *
 * An event passes two gates. The first needs only the object's size, and spares busy programs most of the reading of
 * frames. The second needs a key of the top few frames, which stands for the site.
 *
 * Its times are those of agent_sampling_ms, so no allowance builds up while sampling is stopped.
 */
#ifndef AGENT_SAMPLING_THINNING_H
#define AGENT_SAMPLING_THINNING_H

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

/* The two gates are for any thread. They take no lock and write nothing. */

/* The probability that the event's frames are read. */
double thinning_glance(const struct thinning *thinning, uint64_t size);

/* The probability that it is then kept. 0 means that the key says too little: ask again with more frames. */
double thinning_ask(const struct thinning *thinning, uint64_t key, uint64_t size);

/* Counts an event that passed the gates with these probabilities. Returns its site, to report its fate with. */
uint16_t thinning_kept(struct thinning *thinning, uint64_t key, double glance, double keep, uint64_t now_ms);

/* Notes that the key's frames are all the JDK's, which churn and leaks alike go through. */
void thinning_mark_vague(struct thinning *thinning, uint64_t key);

/*
 * The rest is for one thread. A sweep reports the fate of every examined sample, and then ends. A site may have changed
 * hands by then, which costs precision and no bias.
 */
void thinning_died(struct thinning *thinning, uint16_t site, uint64_t size, float weight);
void thinning_survived(struct thinning *thinning, uint16_t site, uint64_t size, float weight, uint64_t age_ms);
void thinning_end_sweep(struct thinning *thinning);

/* Lets time pass and applies the sweeps. Call it several times a second. */
void thinning_tick(struct thinning *thinning, uint64_t now_ms);

#endif
