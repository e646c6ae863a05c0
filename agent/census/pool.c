#include "agent/census/pool.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_BYTES = 64 * 1024,
    PAGES_AT_ONCE = 4096,
    SWAP_BYTES = 64,
};

bool pool_reserve(struct pool *pool, size_t bytes)
{
    size_t size = pool->mapped ? pool->mapped : FIRST_BYTES;
    while (size < bytes)
        size *= 2;
    if (size == pool->mapped)
        return true;
    void *items = pool->items
                      ? mremap(pool->items, pool->mapped, size, MREMAP_MAYMOVE)
                      : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (items == MAP_FAILED)
        return false;
    if (!pool->items)
        madvise(items, size, MADV_NOHUGEPAGE); /* a huge page for each small table would be most of the memory */
    pool->items = items;
    pool->mapped = size;
    return true;
}

void pool_release(struct pool *pool)
{
    if (pool->items)
        munmap(pool->items, pool->mapped);
    *pool = (struct pool){0};
}

size_t pool_resident(const struct pool *pool)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), resident = 0;
    unsigned char present[PAGES_AT_ONCE];
    for (size_t at = 0; at < pool->mapped; at += PAGES_AT_ONCE * page) {
        size_t size = pool->mapped - at < PAGES_AT_ONCE * page ? pool->mapped - at : PAGES_AT_ONCE * page;
        if (mincore((char *)pool->items + at, size, present) != 0)
            break;
        for (size_t i = 0; i < size / page; i++)
            resident += present[i] & 1 ? page : 0;
    }
    return resident;
}

static void swap(char *left, char *right, size_t size)
{
    char held[SWAP_BYTES];
    for (size_t at = 0, part = 0; at < size; at += part) {
        part = size - at < SWAP_BYTES ? size - at : SWAP_BYTES;
        memcpy(held, left + at, part);
        memcpy(left + at, right + at, part);
        memcpy(right + at, held, part);
    }
}

static void sift(char *items, size_t top, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    for (size_t child = 0; (child = 2 * top + 1) < count; top = child) {
        if (child + 1 < count && compare(items + child * size, items + (child + 1) * size) < 0)
            child++;
        if (compare(items + top * size, items + child * size) >= 0)
            return;
        swap(items + top * size, items + child * size, size);
    }
}

/* A heap sort. */
void pool_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
    for (size_t top = count / 2; top-- > 0;)
        sift(items, top, count, item_size, compare);
    while (count-- > 1) {
        swap(items, (char *)items + count * item_size, item_size);
        sift(items, 0, count, item_size, compare);
    }
}
