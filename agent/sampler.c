#include "agent/sampler.h"

#include "agent/chance.h"
#include "agent/clock.h"
#include "agent/ledger.h"
#include "agent/oversampling.h"
#include "agent/runtime.h"
#include "agent/symbols.h"
#include "agent/thinning.h"
#include "wire/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <xxhash.h>

enum {
    JVM_DEFAULT_INTERVAL = 512 * 1024,
    NEAR_FRAMES = 4, /* a site's key; four cost little more than one */
    FAR_FRAMES = 16, /* its key when the near ones are all the JDK's */
    /* 16 KiB, well inside the 80 KiB that HotSpot keeps free for native code below the deepest Java frame. */
    STACK_FRAMES = 1024 + 1,
    THREAD_NAME_SIZE = 256,
    TIME_ONE_IN = 32, /* reading a thread's CPU clock is a system call, so only some events are timed */
    PRIMING_ARRAY_BYTES = 4096,
    PRIMING_ARRAYS_MAX = 16384,
};

/* Events read all of this. They write only `cpu_ns`, once in a millisecond of their time, and the policy's flag. */
struct sampler {
    const struct agent *agent;
    bool sampling;
    _Atomic uint64_t interval, jvm_interval;
    uint64_t first_jvm_interval; /* the one that threads older than our events drew their first gap with */
    _Atomic(jfieldID) thread_name;
    struct oversampling oversampling;
    _Atomic uint64_t seed, cpu_ns;
};

/* Of an operating-system thread, like the JVM's own sampler: a virtual thread uses its carrier's. */
static _Thread_local struct local {
    bool known, ignored;
    uint64_t random;
    uint64_t jvm_interval; /* the JVM draws a gap before it calls back, so this is the one behind the next event */
    uint64_t events;
    uint64_t allocated_bytes; /* roughly */
    uint64_t cpu_ns;          /* not yet added to the sampler's */
} this_thread;

struct sampler *sampler_new(const struct agent *agent)
{
    struct sampler *sampler = calloc(1, sizeof *sampler);
    if (!sampler)
        return NULL;
    sampler->agent = agent;
    sampler->interval = agent->options.interval;
    sampler->jvm_interval = sampler->first_jvm_interval = JVM_DEFAULT_INTERVAL;
    sampler->seed = chance_seed();
    thinning_set_rate(agent->thinning, agent->options.rate, agent_time_ms(agent));
    return sampler;
}

void sampler_meet_jvm(struct sampler *sampler, JNIEnv *jni)
{
    /* Reading the field is cheaper than GetThreadInfo, and unlike a cache it is right for renamed and virtual threads.
     */
    jclass class = (*jni)->FindClass(jni, "java/lang/Thread");
    if (!runtime_failed(jni))
        sampler->thread_name = (*jni)->GetFieldID(jni, class, "name", "Ljava/lang/String;");
    runtime_failed(jni);
}

static const jvmtiCapabilities sampling_capability = {.can_generate_sampled_object_alloc_events = 1};

static void set_jvm_interval(struct sampler *sampler, uint64_t interval)
{
    jvmtiEnv *jvmti = sampler->agent->jvmti;
    if ((*jvmti)->SetHeapSamplingInterval(jvmti, (jint)interval) == JVMTI_ERROR_NONE)
        sampler->jvm_interval = interval;
}

static uint64_t wanted_jvm_interval(struct sampler *sampler)
{
    return oversampling_update(&sampler->oversampling, sampler->interval, agent_time_ms(sampler->agent));
}

void sampler_retune(struct sampler *sampler)
{
    uint64_t interval = wanted_jvm_interval(sampler);
    if (sampler->sampling && interval != sampler->jvm_interval)
        set_jvm_interval(sampler, interval);
}

const char *sampler_start(struct sampler *sampler, int64_t interval, int64_t rate)
{
    const struct agent *agent = sampler->agent;
    jvmtiEnv *jvmti = agent->jvmti;
    if (interval > (int64_t)WIRE_INTERVAL_MAX || rate > (int64_t)WIRE_RATE_MAX)
        return "the interval or the rate is out of range";
    if (!sampler->sampling && (*jvmti)->AddCapabilities(jvmti, &sampling_capability) != JVMTI_ERROR_NONE)
        return "another agent in this JVM is sampling allocations, and only one can; stop it, then run "
               "'heapsamplectl start'";
    if (interval >= 0)
        sampler->interval = (uint64_t)interval;
    if (rate >= 0)
        thinning_set_rate(agent->thinning, (uint64_t)rate, agent_time_ms(agent));
    if (sampler->oversampling.jdk == 0)
        oversampling_init(&sampler->oversampling, agent->jdk, agent_time_ms(agent));
    set_jvm_interval(sampler, wanted_jvm_interval(sampler));

    jvmtiPhase phase = JVMTI_PHASE_LIVE;
    (*jvmti)->GetPhase(jvmti, &phase);
    if (phase == JVMTI_PHASE_ONLOAD)
        sampler->first_jvm_interval = sampler->jvm_interval;
    ledger_set_open(agent->ledger, true);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
    sampler->sampling = true;
    return NULL;
}

void sampler_stop(struct sampler *sampler)
{
    jvmtiEnv *jvmti = sampler->agent->jvmti;
    if (!sampler->sampling)
        return;
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
    ledger_set_open(sampler->agent->ledger, false);
    set_jvm_interval(sampler, JVM_DEFAULT_INTERVAL); /* as the next agent expects to find it */
    (*jvmti)->RelinquishCapabilities(jvmti, &sampling_capability);
    sampler->sampling = false;
}

void sampler_report(const struct sampler *sampler, struct wire_status *status)
{
    status->gauges[WIRE_SAMPLING] = sampler->sampling;
    status->gauges[WIRE_INTERVAL] = sampler->interval;
    status->gauges[WIRE_JVM_INTERVAL] = sampler->jvm_interval;
    status->gauges[WIRE_RATE] = thinning_rate(sampler->agent->thinning);
    status->gauges[WIRE_DEPTH] = sampler->agent->options.depth;
    status->gauges[WIRE_AGENT_CPU_NS] += sampler->cpu_ns;
}

static void meet_thread(struct sampler *sampler, struct local *local, uint64_t jvm_interval)
{
    if (local->known)
        return;
    uint64_t serial = atomic_fetch_add(&sampler->seed, 1);
    local->random = XXH64(&serial, sizeof serial, 0);
    local->jvm_interval = jvm_interval;
    local->known = true;
}

void sampler_thread_started(struct sampler *sampler)
{
    meet_thread(sampler, &this_thread, sampler->jvm_interval);
}

/* A cause for oversampling is urgent only while the JVM has the large interval. */
static void hasten_retune(const struct sampler *sampler)
{
    if (sampler->jvm_interval == sampler->interval)
        bell_ring(&sampler->agent->sweeper_bell);
}

void sampler_thread_ended(struct sampler *sampler)
{
    if (oversampling_note_thread_end(&sampler->oversampling, this_thread.allocated_bytes))
        hasten_retune(sampler);
    sampler->cpu_ns += this_thread.cpu_ns;
    this_thread = (struct local){0}; /* a native thread may attach again, with a new sampler in the JVM */
}

void sampler_ignore_thread(bool ignore)
{
    this_thread.ignored = ignore;
}

void sampler_prime_thread(const struct sampler *sampler, JNIEnv *jni)
{
    if (!sampler->sampling || sampler->agent->attached || sampler->jvm_interval > JVM_DEFAULT_INTERVAL)
        return;
    uint64_t events = this_thread.events;
    for (int i = 0; i < PRIMING_ARRAYS_MAX && this_thread.events == events; i++) {
        jobject array = (*jni)->NewByteArray(jni, PRIMING_ARRAY_BYTES);
        if (runtime_failed(jni))
            return;
        (*jni)->DeleteLocalRef(jni, array);
    }
}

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

static void read_thread_name(const struct sampler *sampler, const struct allocation *allocation, char *name)
{
    JNIEnv *jni = allocation->jni;
    jfieldID field = sampler->thread_name;
    jstring string = field && allocation->thread ? (*jni)->GetObjectField(jni, allocation->thread, field) : NULL;
    runtime_copy_string(jni, string, name, THREAD_NAME_SIZE);
}

/* Completes the sample and records it. Returns how many of its innermost frames are the JDK's. */
static size_t record(const struct sampler *sampler, const struct allocation *allocation, struct symbols_stack stack,
                     struct ledger_sample sample)
{
    const struct agent *agent = sampler->agent;
    JNIEnv *jni = allocation->jni;
    char thread[THREAD_NAME_SIZE];
    read_thread_name(sampler, allocation, thread);
    struct symbols_class class = symbols_recall_class(agent, allocation->class);
    if (class.name == 0)
        class = symbols_define_class(agent, allocation->class);
    sample.stack = symbols_stack_key(stack);
    sample.thread = thread;
    sample.class_name = class.name;
    sample.length = class.is_array ? (*jni)->GetArrayLength(jni, allocation->object) : -1;
    sample.object = (*jni)->NewWeakGlobalRef(jni, allocation->object);
    if (!sample.object)
        runtime_failed(jni);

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
        (*jni)->DeleteWeakGlobalRef(jni, sample.object);
    return receipt.jdk_frames;
}

/* Out of line, so that events which are thinned away don't pay for its buffer. */
__attribute__((noinline)) static size_t take_sample(const struct sampler *sampler, const struct allocation *allocation,
                                                    struct ledger_sample sample)
{
    size_t most = sampler->agent->options.depth;
    jvmtiFrameInfo frames[STACK_FRAMES];
    /* One frame more than is kept tells a cut stack from one that just fits. */
    size_t room = most < STACK_FRAMES ? most + 1 : STACK_FRAMES;
    size_t depth = walk(sampler->agent, allocation, room, frames);
    jvmtiFrameInfo *deep = depth == room && room <= most ? malloc((most + 1) * sizeof *deep) : NULL;
    if (deep) {
        room = most + 1;
        depth = walk(sampler->agent, allocation, room, deep);
    }
    struct symbols_stack stack = {deep ? deep : frames, depth == room ? depth - 1 : depth, depth == room};
    size_t jdk_frames = record(sampler, allocation, stack, sample);
    free(deep);
    return jdk_frames;
}

/* `chance` is the probability that the allocation got this far. */
static void thin_by_site(struct sampler *sampler, struct local *local, const struct allocation *allocation,
                         double chance)
{
    const struct agent *agent = sampler->agent;
    jvmtiFrameInfo frames[FAR_FRAMES];
    uint64_t key = site_key(frames, walk(agent, allocation, NEAR_FRAMES, frames), NEAR_FRAMES);
    struct thinning_advice advice = thinning_ask(agent->thinning, key);
    bool near = !advice.vague;
    if (!near) {
        key = site_key(frames, walk(agent, allocation, FAR_FRAMES, frames), FAR_FRAMES);
        advice = thinning_ask(agent->thinning, key);
    }
    if (chance_draw(&local->random) >= advice.keep)
        return;

    struct ledger_sample sample = {
        .size = allocation->size, .time_ms = agent_time_ms(agent), .weight = (float)(1 / (chance * advice.keep))};
    sample.site = thinning_kept(agent->thinning, key, advice.keep, sample.time_ms);
    if (take_sample(sampler, allocation, sample) >= NEAR_FRAMES && near)
        thinning_mark_vague(agent->thinning, key);
}

static void consider(struct sampler *sampler, struct local *local, const struct allocation *allocation,
                     uint64_t jvm_interval)
{
    local->allocated_bytes += allocation->size + jvm_interval;
    if (oversampling_note_object(&sampler->oversampling, allocation->size))
        hasten_retune(sampler);
    double chance = chance_thin(&local->random, allocation->size, jvm_interval, sampler->interval);
    if (chance == 0)
        return;
    if (thinning_rate(sampler->agent->thinning) > 0) {
        thin_by_site(sampler, local, allocation, chance);
        return;
    }
    take_sample(sampler, allocation,
                (struct ledger_sample){.size = allocation->size,
                                       .time_ms = agent_time_ms(sampler->agent),
                                       .weight = (float)(1 / chance),
                                       .site = THINNING_NO_SITE});
}

void sampler_event(struct sampler *sampler, const struct allocation *allocation)
{
    struct local *local = &this_thread;
    meet_thread(sampler, local, sampler->first_jvm_interval);
    uint64_t jvm_interval = local->jvm_interval;
    local->jvm_interval = sampler->jvm_interval;
    local->events++;
    if (local->ignored)
        return;

    int host_errno = errno; /* the allocation may be a native method's, between a system call and its check */
    bool timed = chance_draw(&local->random) * TIME_ONE_IN < 1;
    uint64_t start_ns = timed ? clock_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
    consider(sampler, local, allocation, jvm_interval);
    if (timed)
        local->cpu_ns += (clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) * TIME_ONE_IN;
    if (local->cpu_ns >= NS_PER_MS) {
        sampler->cpu_ns += local->cpu_ns;
        local->cpu_ns = 0;
    }
    errno = host_errno;
}
