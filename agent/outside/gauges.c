#include "agent/outside/gauges.h"

#include "agent/base/hotspot.h"
#include "agent/jvm/dcmd.h"
#include "agent/outside/class_watch.h"
#include "agent/outside/pools.h"
#include "agent/outside/residence.h"

#include <stdlib.h>
#include <string.h>

enum {
    METASPACE_EVERY_MS = 60000, /* it also holds what the JIT learns about methods */
    HEAP_ROOM_BYTES = 8 << 20,
};

/* The counters that jstat reads, in the layout that it reads. NULL under -XX:-UsePerfData. */
static const volatile int64_t *find_counter(const char *name)
{
    struct prologue {
        uint32_t magic, version, used, overflow;
        int64_t time;
        int32_t first, count;
    } const *const *start = hotspot_field("PerfMemory", "_start").address;
    struct entry {
        int32_t length, name, vector_length, flags, data;
    };
    const char *at = start && *start ? (const char *)*start + (*start)->first : NULL;
    for (int32_t i = 0; at && i < (*start)->count; i++) {
        const struct entry *entry = (const void *)at;
        if (strcmp(at + entry->name, name) == 0)
            return (const void *)(at + entry->data);
        at += entry->length;
    }
    return NULL;
}

static void open_gauges(struct gauges *gauges)
{
    static const char *const names[] = {"java.cls.loadedClasses", "java.cls.sharedLoadedClasses",
                                        "java.cls.unloadedClasses", "java.cls.sharedUnloadedClasses"};
    for (size_t i = 0; i < 4; i++)
        gauges->class_counters[i] = find_counter(names[i]);
    const uint64_t *most = hotspot_flag("MaxMetaspaceSize");
    gauges->values[WIRE_METASPACE_MAX] = most && *most < (uint64_t)1 << 56 ? *most : 0;
    cgroup_find(&gauges->cgroup, "");
    gauges->opened = true;
}

/* Under "Virtual space:", each line has "N bytes reserved, M bytes ( 5%) committed". That for both spaces is the last.
 */
static uint64_t committed_in(const char *report)
{
    const char *section = report ? strstr(report, "Virtual space:") : NULL;
    const char *both = section ? strstr(section, "Both:") : NULL, *end = section ? strstr(section, "Chunk free") : NULL;
    const char *figure = section ? strstr(both && both < end ? both : section, "reserved,") : NULL;
    return figure ? strtoull(figure + strlen("reserved,"), NULL, 10) : 0;
}

static void read_classes(struct gauges *gauges, JNIEnv *jni, const struct jni_util_heap *heap)
{
    uint64_t *values = gauges->values, counts[4] = {0};
    for (size_t i = 0; i < 4; i++)
        counts[i] = gauges->class_counters[i] ? (uint64_t)*gauges->class_counters[i] : 0;
    uint64_t loaded = counts[0] + counts[1], unloaded = counts[2] + counts[3];
    values[WIRE_CLASSES] = loaded > unloaded ? loaded - unloaded : 0;
    values[WIRE_LOADERS] = class_watch_count_loaders(jni);
    uint64_t changes = loaded + unloaded + values[WIRE_LOADERS];
    bool due = changes != gauges->class_changes || values[WIRE_MEMORY_MS] >= gauges->metaspace_ms + METASPACE_EVERY_MS;
    /* The report passes through the heap, and must not be what fills it. */
    if (!due || heap->used + HEAP_ROOM_BYTES > heap->max - heap->max / 8)
        return;
    char *report = dcmd_run(jni, "VM.metaspace basic scale=1");
    values[WIRE_METASPACE] = report ? committed_in(report) : values[WIRE_METASPACE];
    gauges->metaspace_ms = values[WIRE_MEMORY_MS];
    gauges->class_changes = report ? changes : 0;
    free(report);
}

void gauges_read(struct gauges *gauges, const struct host *host, JNIEnv *jni, const struct jni_util_heap *heap)
{
    if (!gauges->opened)
        open_gauges(gauges);
    uint64_t *values = gauges->values;
    values[WIRE_MEMORY_MS] = host_time_ms(host) | 1;
    read_classes(gauges, jni, heap);
    pools_read(host->jvmti, jni, values);
    residence_read(values);
    struct cgroup_room room = cgroup_room(&gauges->cgroup);
    values[WIRE_MEMORY_LIMIT] = room.limit == UINT64_MAX ? 0 : room.limit;
    values[WIRE_MEMORY_ROOM] = room.limit == UINT64_MAX ? 0 : room.room;
}
