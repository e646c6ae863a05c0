#include "agent/outside/residence.h"

#include "agent/base/hotspot.h"
#include "agent/fork/mappings.h"
#include "agent/fork/proc_file.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    GUARD_PAGES_MAX = 8,
    STACK_BYTES_MAX = 16 << 20,
    ARENA_BYTES = 64 << 20, /* glibc aligns its arenas to their size */
};

static uint64_t less(uint64_t whole, uint64_t part)
{
    return whole > part ? whole - part : 0;
}

static uint64_t resident_between(uintptr_t start, uintptr_t end)
{
    unsigned char pages[8192];
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    uint64_t count = 0;
    for (size_t length; start < end; start += length) {
        length = MIN(end - start, sizeof pages * page);
        if (mincore((void *)start, length, pages) != 0) // NOLINT(*-no-int-to-ptr)
            break;
        for (size_t i = 0; i < length / page; i++)
            count += pages[i] & 1;
    }
    return count * page;
}

struct tally {
    uintptr_t heap_start, heap_end;
    uintptr_t guard_end; /* of the last mapping, if that could be a stack's guard */
    uint64_t *gauges;
};

/* A stack is known by the few inaccessible pages below it, and the code cache by being executable with no file. */
static void take_mapping(void *context, struct mapping mapping)
{
    struct tally *tally = context;
    uintptr_t size = mapping.end - mapping.start;
    bool guarded = mapping.start == tally->guard_end;
    tally->guard_end =
        !mapping.readable && size <= GUARD_PAGES_MAX * (uintptr_t)sysconf(_SC_PAGESIZE) ? mapping.end : 0;
    if (!mapping.writable || !mapping.anonymous)
        return;
    if (mapping.start < tally->heap_end && mapping.end > tally->heap_start)
        tally->gauges[WIRE_HEAP_RESIDENT] +=
            resident_between(MAX(mapping.start, tally->heap_start), MIN(mapping.end, tally->heap_end));
    else if (guarded && size <= STACK_BYTES_MAX && mapping.start % ARENA_BYTES != 0)
        tally->gauges[WIRE_STACKS] += resident_between(mapping.start, mapping.end);
    else if (mapping.executable)
        tally->gauges[WIRE_CODE_CACHE] += resident_between(mapping.start, mapping.end);
}

static void find_heap(struct tally *tally)
{
    const char *const *heap = hotspot_field("Universe", "_collectedHeap").address;
    struct hotspot_field reserved = hotspot_field("CollectedHeap", "_reserved"),
                         start = hotspot_field("MemRegion", "_start"), words = hotspot_field("MemRegion", "_word_size");
    if (!heap || !*heap || !reserved.found || !start.found || !words.found)
        return;
    tally->heap_start = *(const uintptr_t *)(const void *)(*heap + reserved.offset + start.offset);
    tally->heap_end =
        tally->heap_start + *(const size_t *)(const void *)(*heap + reserved.offset + words.offset) * sizeof(void *);
}

struct malloc_use {
    size_t used, held;
};

/* As glibc declares it from 2.33 on. */
struct glibc_totals {
    size_t arena, free_chunks, fast_chunks, mappings, mapped, unused, fast, used, free, top;
};

/* Nothing is known of an allocator but these three, and its memory is then part of the rest. */
static struct malloc_use ask_allocator(void)
{
    int (*jemalloc)(const char *, void *, size_t *, void *, size_t) = NULL;
    int (*tcmalloc)(const char *, size_t *) = NULL;
    struct glibc_totals (*glibc)(void) = NULL;
    struct malloc_use use = {0};
    size_t size = sizeof use.used;
    if ((*(void **)&jemalloc = dlsym(RTLD_DEFAULT, "mallctl"))) {
        jemalloc("epoch", NULL, NULL, &(uint64_t){1}, sizeof(uint64_t));
        jemalloc("stats.allocated", &use.used, &size, NULL, 0);
        jemalloc("stats.resident", &use.held, &size, NULL, 0);
    } else if ((*(void **)&tcmalloc = dlsym(RTLD_DEFAULT, "MallocExtension_GetNumericProperty"))) {
        tcmalloc("generic.current_allocated_bytes", &use.used);
        tcmalloc("generic.total_physical_bytes", &use.held);
    } else if ((*(void **)&glibc = dlsym(RTLD_DEFAULT, "mallinfo2"))) {
        struct glibc_totals totals = glibc();
        use = (struct malloc_use){totals.used + totals.mapped, totals.arena + totals.mapped};
    }
    return use;
}

void residence_read(uint64_t gauges[WIRE_GAUGES])
{
    static const char *const keys[] = {"RssAnon", "RssFile", "RssShmem", "Threads"};
    static struct tally heap;
    static bool looked, shared_heap;
    if (!looked) {
        shared_heap = hotspot_is_on("UseZGC");
        if (!shared_heap)
            find_heap(&heap);
        looked = true;
    }
    gauges[WIRE_HEAP_RESIDENT] = gauges[WIRE_STACKS] = gauges[WIRE_CODE_CACHE] = 0;
    /* First, so that what the program touches meanwhile can't pass for the rest. */
    uint64_t status[4] = {0};
    proc_file_values("", "proc/self/status", keys, 4, status);
    mappings_each("", take_mapping, &(struct tally){heap.heap_start, heap.heap_end, 0, gauges});
    struct malloc_use use = ask_allocator();
    uint64_t left = less(status[0], gauges[WIRE_HEAP_RESIDENT] + gauges[WIRE_STACKS] + gauges[WIRE_CODE_CACHE] +
                                        gauges[WIRE_METASPACE] + use.used);
    gauges[WIRE_MALLOC] = less(use.used, gauges[WIRE_DIRECT]);
    gauges[WIRE_MALLOC_FREE] = MIN(less(use.held, use.used), left); /* it has given some of it back */
    gauges[WIRE_OTHER] = left - gauges[WIRE_MALLOC_FREE];
    gauges[WIRE_FILES] = status[1];
    gauges[shared_heap ? WIRE_HEAP_RESIDENT : WIRE_FILES] += status[2];
    gauges[WIRE_THREADS] = status[3];
}
