#include "agent/gc/pauses.h"

#include "agent/agent.h"
#include "agent/base/clock.h"
#include "agent/gc/humongous.h"
#include "agent/gc/sentinels.h"
#include "agent/ledger/ledger.h"

#include <string.h>

enum {
    BRIEF_POLL_MS = 10
};

void pauses_begin(struct agent *agent)
{
    agent->pauses.start_ns = clock_ns(CLOCK_MONOTONIC);
    if (agent->tracker.humongous)
        humongous_pause_started(agent->tracker.humongous);
    old_gen_pause_started(&agent->old_gen);
    sentinels_pause_started(agent->sentinels, ledger_next_number(agent->ledger));
}

void pauses_end(struct agent *agent)
{
    if (agent->pauses.start_ns > 0) /* an attach can fall inside a pause */
        agent->pauses.total_ns += clock_ns(CLOCK_MONOTONIC) - agent->pauses.start_ns;
    if (agent->tracker.humongous)
        humongous_pause_ended(agent->tracker.humongous);
    sentinels_pause_ended(agent->sentinels);
    old_gen_pause_ended(&agent->old_gen);
    if (!agent->pauses.brief)
        wakeup_send(&agent->sweeper_wakeup);
}

void pauses_wait(const struct agent *agent, uint64_t seen, int timeout_ms)
{
    int step_ms = agent->pauses.brief ? BRIEF_POLL_MS : timeout_ms;
    for (int waited_ms = 0; waited_ms < timeout_ms; waited_ms += step_ms) {
        if (wakeup_wait(&agent->sweeper_wakeup, step_ms) || sentinels_pauses(agent->sentinels) != seen)
            return;
    }
}

uint64_t pauses_recent_permille(struct pauses *pauses, uint64_t now_ms)
{
    struct pauses_reading now = {now_ms, pauses->total_ns}, *readings = pauses->readings;
    while (pauses->reading_count > 1 && readings[1].time_ms + PAUSES_RECENT_S * UINT64_C(1000) <= now_ms)
        memmove(readings, readings + 1, (size_t)--pauses->reading_count * sizeof *readings);
    int count = pauses->reading_count;
    if (count == 0 || (count <= PAUSES_RECENT_S && readings[count - 1].time_ms + 1000 <= now_ms))
        readings[pauses->reading_count++] = now;
    /* A JVM's first pause is not a tenth of a second in which it did nothing else. */
    uint64_t span_ms = now_ms - readings[0].time_ms > 1000 ? now_ms - readings[0].time_ms : 1000;
    uint64_t permille = (now.total_ns - readings[0].total_ns) / 1000 / span_ms;
    return permille < 1000 ? permille : 1000;
}
