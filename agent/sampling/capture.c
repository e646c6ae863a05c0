#include "agent/sampling/capture.h"

#include "agent/base/chance.h"
#include "agent/base/jni_util.h"
#include "agent/ledger/ledger.h"
#include "agent/sampling/symbols.h"
#include "agent/sampling/thinning.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    NEAR_FRAMES = 4, /* a site's key; four cost little more than one */
    FAR_FRAMES = 16, /* its key when the near ones are all the JDK's */
    /* 16 KiB, well inside the 80 KiB that HotSpot keeps free for native code below the deepest Java frame. */
    STACK_FRAMES = 1024 + 1,
    THREAD_NAME_SIZE = 256,
};

static size_t walk(const struct agent *agent, const struct allocation *allocation, size_t most, jvmtiFrameInfo *frames)
{
    jint depth = 0;
    jvmtiError error = (*agent->jvmti)->GetStackTrace(agent->jvmti, allocation->thread, 0, (jint)most, frames, &depth);
    return error ? 0 : (size_t)depth;
}

static uint64_t site_key(const jvmtiFrameInfo *frames, size_t depth, size_t most)
{
    return XXH3_64bits_withSeed(frames, (depth < most ? depth : most) * sizeof *frames, most);
}

/* Completes the sample and records it. Returns how many of its innermost frames are the JDK's. */
static size_t record(const struct agent *agent, const struct allocation *allocation, struct symbols_stack stack,
                     struct ledger_sample sample)
{
    JNIEnv *jni = allocation->jni;
    char thread[THREAD_NAME_SIZE];
    jni_util_thread_name(jni, agent->thread_name_field, allocation->thread, thread, sizeof thread);
    struct symbols_class class = symbols_recall_class(agent, allocation->class);
    if (class.name == 0)
        class = symbols_define_class(agent, allocation->class);
    sample.stack = symbols_stack_key(stack);
    sample.thread = thread;
    sample.class_name = class.name;
    sample.length = class.is_array ? (*jni)->GetArrayLength(jni, allocation->object) : -1;
    sample.object = tracker_follow(&agent->tracker, jni, allocation->object, sample.size);
    sample.lingers = tracker_lingers(&agent->tracker, sample.object, sample.size);

    /* A second round covers definitions that the sweeper forgot just as they were made. */
    struct ledger_receipt receipt = ledger_record(agent->ledger, &sample, false);
    for (int round = 1; receipt.needs_stack || receipt.needs_class; round++) {
        if (receipt.needs_class)
            sample.class_name = symbols_define_class(agent, allocation->class).name;
        if (receipt.needs_stack)
            symbols_define_stack(agent, jni, stack);
        receipt = ledger_record(agent->ledger, &sample, round == 2);
    }
    if (sample.object && !receipt.tracked)
        tracker_release(&agent->tracker, jni, sample.object);
    return receipt.jdk_frames;
}

/* Out of line, so that events which are thinned away don't pay for its buffer. */
__attribute__((noinline)) static size_t take_sample(const struct agent *agent, const struct allocation *allocation,
                                                    struct ledger_sample sample)
{
    size_t most = agent->options.depth;
    jvmtiFrameInfo frames[STACK_FRAMES];
    /* One frame more than is kept tells a cut stack from one that just fits. */
    size_t room = most < STACK_FRAMES ? most + 1 : STACK_FRAMES;
    size_t depth = walk(agent, allocation, room, frames);
    jvmtiFrameInfo *deep = depth == room && room <= most ? malloc((most + 1) * sizeof *deep) : NULL;
    if (deep) {
        room = most + 1;
        depth = walk(agent, allocation, room, deep);
    }
    struct symbols_stack stack = {deep ? deep : frames, depth == room ? depth - 1 : depth, depth == room};
    size_t jdk_frames = record(agent, allocation, stack, sample);
    free(deep);
    return jdk_frames;
}

struct site {
    uint64_t key;
    double keep;
    bool near; /* the key is of the near frames */
};

static struct site find_site(const struct agent *agent, const struct allocation *allocation)
{
    jvmtiFrameInfo frames[FAR_FRAMES];
    uint64_t key = site_key(frames, walk(agent, allocation, NEAR_FRAMES, frames), NEAR_FRAMES);
    double keep = thinning_ask(agent->thinning, key, allocation->size);
    if (keep > 0)
        return (struct site){key, keep, true};
    key = site_key(frames, walk(agent, allocation, FAR_FRAMES, frames), FAR_FRAMES);
    keep = thinning_ask(agent->thinning, key, allocation->size);
    return (struct site){key, keep > 0 ? keep : 1, false}; /* 0 only if the slot changed hands just now */
}

double capture_sample(const struct agent *agent, const struct allocation *allocation, double chance, uint64_t *random)
{
    bool thinned = thinning_rate(agent->thinning) > 0;
    double glance = thinned ? thinning_glance(agent->thinning, allocation->size) : 1;
    if (chance_draw(random) >= glance)
        return 0;
    struct site site = thinned ? find_site(agent, allocation) : (struct site){.keep = 1};
    if (chance_draw(random) >= site.keep)
        return 0;

    struct ledger_sample sample = {.size = allocation->size,
                                   .time_ms = agent_time_ms(agent),
                                   .weight = (float)(1 / (chance * glance * site.keep)),
                                   .site = THINNING_NO_SITE};
    if (thinned)
        sample.site = thinning_kept(agent->thinning, site.key, glance, site.keep, agent_sampling_ms(agent));
    size_t jdk_frames = take_sample(agent, allocation, sample);
    if (site.near && jdk_frames >= NEAR_FRAMES && jdk_frames < FAR_FRAMES) /* the far frames reach the program's own */
        thinning_mark_vague(agent->thinning, site.key);
    return sample.weight;
}

void capture_out_of_memory(const struct agent *agent, JNIEnv *jni, const char *message)
{
    if (!ledger_count_out_of_memory(agent->ledger, agent_time_ms(agent)))
        return;
    jvmtiFrameInfo frames[STACK_FRAMES];
    size_t room = agent->options.depth < STACK_FRAMES ? agent->options.depth + 1 : STACK_FRAMES;
    size_t depth = walk(agent, &(struct allocation){.jni = jni}, room, frames);
    struct symbols_stack stack = {frames, depth == room ? depth - 1 : depth, depth == room};
    symbols_define_stack(agent, jni, stack);
    ledger_report_out_of_memory(agent->ledger, symbols_stack_key(stack), message);
}
