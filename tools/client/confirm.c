#include "tools/client/confirm.h"

#include "tools/cli/message.h"
#include "tools/cli/units.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS_MAX = 3,
    NEVER = -1,
    COLLECTIONS_APART_MS = 5000, /* so that the first and the third can show a queue's rise */
    LOOK_AGAIN_MS = 3000,
    BUSY_POLL_MS = 250,
    BUSY_WAIT_MS = 30000,
};

bool confirm_collects(const struct jvm_info *facts, const struct options *options)
{
    return facts->pauseless_gc && !options->text[OPTION_LONG_PAUSE];
}

bool confirm_once(struct request request, const struct jvm_info *facts, const struct options *options, char **refusal)
{
    *refusal = NULL;
    request.refusal = refusal;
    if (confirm_collects(facts, options))
        return client_collect(request) == EXIT_DONE;
    request.route = "/v1/census";
    for (int waited_ms = 0; client_census(request, options->number[OPTION_LONG_PAUSE]) != EXIT_DONE;
         waited_ms += BUSY_POLL_MS) {
        bool busy = *refusal && strstr(*refusal, "already under way");
        if (!busy || waited_ms >= BUSY_WAIT_MS || (request.is_unwanted && request.is_unwanted(waited_ms)))
            return false;
        free(*refusal);
        *refusal = NULL;
        poll(NULL, 0, BUSY_POLL_MS);
    }
    return true;
}

static bool is_open(enum leaks_answer answer)
{
    return answer == LEAKS_UNCONFIRMED || answer == LEAKS_UNSEEN || answer == LEAKS_TOO_FEW ||
           answer == LEAKS_HEAP_FULL;
}

/* These two return how long from now the next is due, or NEVER. */
static int64_t census_due_ms(const struct profile *profile, const struct leaks *leaks, int taken)
{
    const struct census *latest = census_latest(&profile->censuses);
    int64_t after_ms = leaks->findings.census_after_ms;
    if (taken == 0 && (after_ms == 0 || is_open(leaks->answer)))
        return 0;
    /* The exact bytes of two censuses can tell what the noise of the samples leaves open. */
    if (taken == 1 && after_ms < 0 && leaks->answer == LEAKS_TOO_FEW)
        after_ms = LOOK_AGAIN_MS;
    /* A pause that --max-pause has accepted is not repeated. */
    if (after_ms <= 0 || !latest || !latest->totals.forked)
        return NEVER;
    int64_t due_ms = latest->time_ms + after_ms - profile->facts.time_ms;
    return due_ms > 0 ? due_ms : 0;
}

/* A collection names no holder, so a confirmed finding has nothing to gain from one. */
static int64_t collection_due_ms(const struct leaks *leaks, int taken)
{
    const struct findings *findings = &leaks->findings;
    bool found_all = findings->confirmed > 0 && findings->confirmed == findings->growing;
    bool doubtful = findings->census_after_ms == 0 && !found_all;
    if (taken == 0)
        return doubtful || is_open(leaks->answer) ? 0 : NEVER;
    return doubtful ? COLLECTIONS_APART_MS : NEVER;
}

static int64_t next_due_ms(const struct profile *profile, const struct options *options, int taken)
{
    if (taken == 0 && options->text[OPTION_CONFIRM])
        return 0;
    struct leaks leaks = leaks_judge(profile, options_judging(options));
    int64_t due_ms = leaks.answer == LEAKS_TOO_SHORT              ? NEVER
                     : confirm_collects(&profile->facts, options) ? collection_due_ms(&leaks, taken)
                                                                  : census_due_ms(profile, &leaks, taken);
    leaks_free(&leaks);
    return due_ms;
}

static void announce(const struct jvm_info *facts, bool collects, int taken, int64_t due_ms)
{
    if (taken > 0 || due_ms > 0)
        message("taking another %s in %s, to tell a queue that grows from a cache that is full",
                collects ? "collection" : "census", units_duration((double)due_ms).text);
    else if (collects)
        message("having %s (pid %" PRId64 ") collect its garbage, which ZGC does without a pause; --no-confirm leaves "
                "it alone",
                facts->name, facts->pid);
    else
        message("taking a census of %s (pid %" PRId64 "), with one short pause; --no-confirm leaves it alone",
                facts->name, facts->pid);
}

static bool take_round(const struct options *options, struct profile **profile)
{
    struct request request = {.dir = options_socket_dir(options), .jvm = (*profile)->facts.id};
    char *refusal = NULL;
    bool done = confirm_once(request, &(*profile)->facts, options, &refusal);
    if (refusal)
        message("answering without a %s, since %s",
                confirm_collects(&(*profile)->facts, options) ? "collection" : "census", refusal);
    struct profile *later = NULL;
    if ((done || refusal) && client_snapshot(request, &later) == EXIT_DONE) {
        profile_free(*profile);
        *profile = later;
    }
    free(refusal);
    return done && later && jvm_info_is_running(&later->facts);
}

void confirm_growth(const struct options *options, struct profile **profile)
{
    bool collects = confirm_collects(&(*profile)->facts, options);
    for (int taken = collects && options->text[OPTION_GC]; taken < ROUNDS_MAX; taken++) {
        int64_t due_ms = next_due_ms(*profile, options, taken);
        if (due_ms == NEVER)
            return;
        announce(&(*profile)->facts, collects, taken, due_ms);
        poll(NULL, 0, (int)due_ms);
        if (!take_round(options, profile))
            return;
    }
}
