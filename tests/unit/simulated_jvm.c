#include "tests/unit/simulated_jvm.h"

#include "profile/util/memory.h"
#include "tests/unit/made_census.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    TICK_MS = 100,
    INTERVAL = 512 * 1024,
    PROMOTED_AFTER = 2,
};

struct object {
    uint64_t number;
    double death_s;
    int survived;
    const struct habit *habit;
};

/* What a habit allocated in one tick, sampled or not. */
struct lot {
    const struct habit *habit;
    double bytes, birth_s, death_s;
};

struct jvm {
    struct simulation plan;
    struct store *store;
    struct jvm_info *facts;
    struct object *objects;
    size_t count, capacity;
    struct lot *lots;
    size_t lot_count, lot_capacity;
    double now_s;
};

static uint32_t add_text(struct profile *profile, const char *text)
{
    return symtab_add_string(&profile->symtab, text, strlen(text));
}

static uint32_t add_frame(struct profile *profile, const char *method, int line)
{
    struct symtab_frame frame = {.class_name = add_text(profile, "Sim"), .line = line};
    frame.method = add_text(profile, method);
    return symtab_add_frame(&profile->symtab, frame);
}

static void allocate(struct jvm *jvm, const struct habit *habit, int line, double size, double death_s)
{
    struct profile *profile = jvm->store->profile;
    if (jvm->now_s <= jvm->plan.attach_s)
        return;
    uint32_t frames[] = {add_frame(profile, habit->method, line),
                         habit->caller ? add_frame(profile, habit->caller, 1) : 0};
    uint32_t stack = symtab_add_stack(&profile->symtab, (struct symtab_stack){frames, habit->caller ? 2 : 1, false});
    float weight = (float)(-1 / expm1(-size / INTERVAL));
    struct heap_sample sample = {
        .number = (uint64_t)jvm->facts->last_number + 1,
        .size = (uint64_t)size,
        .birth_ms = jvm->facts->time_ms,
        .origin = profile_add_origin(profile, stack, add_text(profile, "byte[]")),
        .weight = weight,
        .live_weight = weight,
    };
    if (!store_add(jvm->store, &sample))
        ck_abort_msg("the store is full");
    jvm->objects = memory_grow(jvm->objects, &jvm->capacity, jvm->count + 1, sizeof *jvm->objects);
    jvm->objects[jvm->count++] = (struct object){sample.number, death_s, 0, habit};
}

static void add_lot(struct jvm *jvm, const struct habit *habit, double bytes, double death_s)
{
    jvm->lots = memory_grow(jvm->lots, &jvm->lot_capacity, jvm->lot_count + 1, sizeof *jvm->lots);
    jvm->lots[jvm->lot_count++] = (struct lot){habit, bytes, jvm->now_s, death_s};
}

static double exponential(struct jvm *jvm)
{
    return -log(1 - unit_uniform(&jvm->plan.seed));
}

static double death_of(struct jvm *jvm, const struct habit *habit)
{
    if (habit->release_every_s > 0)
        return ceil(jvm->now_s / habit->release_every_s) * habit->release_every_s;
    double growing_s = jvm->now_s - habit->from_s;
    if (habit->life_period_s > 0)
        growing_s = fabs(remainder(growing_s, habit->life_period_s));
    double life_s = habit->life_s + habit->life_growth * growing_s;
    if (habit->life_max_s > 0)
        life_s = fmin(life_s, habit->life_max_s);
    life_s *= habit->random_life ? exponential(jvm) : 1;
    return life_s > 0 ? jvm->now_s + life_s : INFINITY;
}

static void grow_array(struct jvm *jvm, const struct habit *habit)
{
    double filled = habit->rate * (jvm->now_s - habit->from_s - TICK_MS / 2000.0), size = MEGABYTE;
    while (size < filled)
        size *= habit->array_growth;
    double full_s = habit->from_s + size / habit->rate;
    bool is_last = habit->until_s > 0 && full_s >= habit->until_s;
    if (size > MEGABYTE && size / habit->array_growth >= filled - habit->rate * TICK_MS / 1000) {
        allocate(jvm, habit, 1, size, is_last ? INFINITY : full_s);
        add_lot(jvm, habit, size, is_last ? INFINITY : full_s);
    }
}

static void play(struct jvm *jvm, const struct habit *habit)
{
    if (jvm->now_s <= habit->from_s || (habit->until_s > 0 && jvm->now_s > habit->until_s))
        return;
    if (habit->array_growth > 0) {
        grow_array(jvm, habit);
        return;
    }
    double bytes = habit->rate * TICK_MS / 1000, size = habit->object_size > 0 ? habit->object_size : 1024;
    if (habit->burst_every_s > 0)
        bytes *= fmod(jvm->now_s - TICK_MS / 2000.0, habit->burst_every_s) < habit->burst_every_s / 10 ? 10 : 0;
    int copies = habit->copies > 0 ? habit->copies : 1;
    add_lot(jvm, habit, copies * bytes, habit->random_life ? INFINITY : death_of(jvm, habit));
    double left = copies * bytes / size * -expm1(-size / INTERVAL) - exponential(jvm);
    while (left > 0) {
        allocate(jvm, habit, 1 + (int)(unit_uniform(&jvm->plan.seed) * copies), size, death_of(jvm, habit));
        left -= exponential(jvm);
    }
}

static void collect(struct jvm *jvm, bool old)
{
    struct jvm_info *facts = jvm->facts;
    size_t kept = 0;
    for (struct object *object = jvm->objects; object < jvm->objects + jvm->count; object++) {
        if (object->death_s <= jvm->now_s && (old || object->survived < PROMOTED_AFTER)) {
            store_bury(jvm->store, object->number, facts->time_ms);
        } else {
            object->survived += old ? PROMOTED_AFTER : 1;
            jvm->objects[kept++] = *object;
        }
    }
    jvm->count = kept;
    facts->collections++;
    facts->collection_ms = facts->time_ms;
    facts->examined_below = facts->last_number + 1;
    facts->heap_used_bytes = facts->heap_after_collection_bytes = (int64_t)kept * INTERVAL;
    if (!old)
        return;
    facts->old_collections++;
    facts->old_collection_ms = facts->time_ms;
    facts->confirmed_below = facts->examined_below;
    if (!jvm->plan.late_daemon)
        history_recorder_confirm(&jvm->store->recorder, jvm->store->profile);
}

static const char *holder_of(const struct habit *habit)
{
    return habit->holder ? habit->holder : "Sim.OTHER";
}

static void take_census(struct jvm *jvm)
{
    struct census *census = census_new();
    census->time_ms = jvm->facts->time_ms;
    for (const struct habit *habit = jvm->plan.habits; habit->method; habit++) {
        double bytes = 0;
        for (const struct lot *lot = jvm->lots; lot < jvm->lots + jvm->lot_count; lot++) {
            if (lot->habit == habit && lot->death_s > jvm->now_s + TICK_MS / 2000.0)
                bytes += lot->bytes * (habit->random_life ? exp((lot->birth_s - jvm->now_s) / habit->life_s) : 1);
        }
        made_census_put(census, holder_of(habit), (uint64_t)bytes);
    }
    for (const struct object *object = jvm->objects; object < jvm->objects + jvm->count; object++)
        places_add(&census->places, (struct place){.number = object->number,
                                                   .node = made_census_node(census, holder_of(object->habit))});
    census_keep(&jvm->store->profile->censuses, census, 0);
}

static bool is_due(int64_t ms, double every_s)
{
    return every_s > 0 && ms % llround(every_s * 1000) == 0;
}

struct store *simulate(struct simulation simulation)
{
    struct jvm jvm = {.plan = simulation, .store = store_new((struct store_limits){16, 1 << 20, 1 << 30}, 1)};
    struct jvm_info *facts = jvm.facts = &jvm.store->profile->facts;
    facts->start_ms = facts->totals_since_ms = SIMULATED_START_MS + llround(simulation.attach_s * 1000);
    facts->attached = simulation.attach_s > 0;
    facts->heap_max_bytes = facts->heap_committed_bytes = (int64_t)(1000 * MEGABYTE);
    facts->sampling = 1;
    facts->dropped_samples = simulation.late_daemon;
    facts->out_of_memory_errors = simulation.out_of_memory;
    facts->gc_pause_permille = simulation.pause_permille;
    int64_t end_ms = llround(simulation.seconds * 1000), touched = 0;
    for (int64_t ms = TICK_MS; ms <= end_ms; ms += TICK_MS) {
        facts->time_ms = SIMULATED_START_MS + ms;
        jvm.now_s = (double)ms / 1000;
        for (const struct habit *habit = simulation.habits; habit->method; habit++)
            play(&jvm, habit);
        if (jvm.now_s < simulation.attach_s)
            continue;
        bool census = false;
        for (size_t i = 0; i < CENSUSES_MAX; i++)
            census |= ms == llround(simulation.census_s[i] * 1000);
        bool old = census || is_due(ms, simulation.old_every_s) || (simulation.collect_at_end && ms == end_ms);
        if (old || is_due(ms, simulation.young_every_s))
            collect(&jvm, old);
        if (census)
            take_census(&jvm);
        touched = facts->heap_used_bytes > touched ? facts->heap_used_bytes : touched;
        facts->resident_bytes = touched + (int64_t)(50 * MEGABYTE + simulation.outside_rate * jvm.now_s);
        facts->memory_ms = facts->time_ms;
        facts->heap_resident_bytes = touched;
        facts->malloc_bytes =
            facts->resident_bytes - touched + touched / 10; /* a collector's tables grow with its heap */
        if (!simulation.late_daemon && is_due(ms, 0.5))
            history_recorder_tick(&jvm.store->recorder, jvm.store->profile);
    }
    free(jvm.objects);
    free(jvm.lots);
    store_settle(jvm.store);
    return jvm.store;
}
