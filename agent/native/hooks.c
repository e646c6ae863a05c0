#include "agent/native/hooks.h"

#include "agent/base/chance.h"
#include "agent/native/blocks.h"
#include "agent/native/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CALLER ((uintptr_t)__builtin_return_address(0))

/* All of these take their arguments in registers, so one hook serves the forms that have further ones. */
#define ALLOCATORS(EACH)                                                                                               \
    EACH(malloc, "malloc", first)                                                                                      \
    EACH(calloc, "calloc", (first * second))                                                                           \
    EACH(valloc, "valloc", first)                                                                                      \
    EACH(aligned_alloc, "aligned_alloc", second)                                                                       \
    EACH(memalign, "memalign", second)                                                                                 \
    EACH(strdup, "strdup", strlen(block) + 1)                                                                          \
    EACH(strndup, "strndup", strlen(block) + 1)                                                                        \
    EACH(_Znwm, "new", first)                                                                                          \
    EACH(_Znam, "new", first)                                                                                          \
    EACH(_ZnwmRKSt9nothrow_t, "new", first)                                                                            \
    EACH(_ZnamRKSt9nothrow_t, "new", first)                                                                            \
    EACH(_ZnwmSt11align_val_t, "new", first)                                                                           \
    EACH(_ZnamSt11align_val_t, "new", first)

#define RELEASERS(EACH)                                                                                                \
    EACH(free)                                                                                                         \
    EACH(free_sized)                                                                                                   \
    EACH(_ZdlPv)                                                                                                       \
    EACH(_ZdaPv)                                                                                                       \
    EACH(_ZdlPvm)                                                                                                      \
    EACH(_ZdaPvm)                                                                                                      \
    EACH(_ZdlPvSt11align_val_t)                                                                                        \
    EACH(_ZdaPvSt11align_val_t)                                                                                        \
    EACH(_ZdlPvmSt11align_val_t)                                                                                       \
    EACH(_ZdaPvmSt11align_val_t)

#define OTHERS(EACH) EACH(realloc) EACH(reallocarray) EACH(posix_memalign) EACH(JVM_LoadLibrary)
#define MAPPERS(EACH) EACH(mmap) EACH(mmap64) EACH(mremap) EACH(munmap)

#define INDEX_OF_ALLOCATOR(name, ...) AT_##name,
#define INDEX(name) AT_##name,
enum index {
    ALLOCATORS(INDEX_OF_ALLOCATOR) RELEASERS(INDEX) OTHERS(INDEX) MAPPERS(INDEX) HOOKS
};

static struct got_hook table[HOOKS];
static struct hooks_setup setup;
static _Atomic uint64_t interval, seed;

#define REAL(name, result, ...) ((result(*)(__VA_ARGS__))table[AT_##name].real)

static _Thread_local struct local {
    int64_t left;      /* bytes until the next hit */
    uint64_t interval; /* that this gap was drawn with */
    uint64_t random;
    bool busy;
    struct hooks_hit *deferred;
} this_thread;

void hooks_take(const struct hooks_hit *hit, void (*take)(const struct hooks_hit *hit))
{
    int host_errno = errno;
    this_thread.busy = true;
    take(hit);
    this_thread.busy = false;
    errno = host_errno;
}

static void draw_gap(struct local *local)
{
    local->interval = interval;
    local->left = (int64_t)(-log1p(-chance_draw(&local->random)) * (double)local->interval);
}

__attribute__((noinline)) static void pass_gap(const char *function, uintptr_t address, uint64_t size, uintptr_t caller)
{
    struct local *local = &this_thread;
    if (local->random == 0) {
        local->random = atomic_fetch_add(&seed, (uint64_t)1 << 40) | 1;
        draw_gap(local);
        if ((local->left -= (int64_t)size) >= 0)
            return;
    }
    struct hooks_hit hit = {function, address, caller, size, chance_of_hit(size, local->interval), *function == '\0'};
    draw_gap(local);
    if (hit.is_point) {
        hit.function = "mmap";
        hit.address += (uintptr_t)(chance_draw(&local->random) * (double)size);
    }
    if (local->deferred)
        *local->deferred = hit;
    else if (!local->busy)
        hooks_take(&hit, setup.take);
}

/* A block that still has this address was freed unseen. The function of a mapping is "". */
static inline void *note(void *block, const char *function, uint64_t size, uintptr_t caller)
{
    blocks_forget((uintptr_t)block);
    if ((this_thread.left -= (int64_t)size) < 0)
        pass_gap(function, (uintptr_t)block, size, caller);
    return block;
}

// NOLINTBEGIN(*-no-int-to-ptr)

#define DEFINE_ALLOCATOR(name, function, size)                                                                         \
    static void *hook_##name(size_t first, size_t second)                                                              \
    {                                                                                                                  \
        void *block = REAL(name, void *, size_t, size_t)(first, second);                                               \
        return block ? note(block, function, size, CALLER) : NULL;                                                     \
    }
ALLOCATORS(DEFINE_ALLOCATOR)

#define DEFINE_RELEASER(name)                                                                                          \
    static void hook_##name(void *block, size_t second, size_t third)                                                  \
    {                                                                                                                  \
        blocks_forget((uintptr_t)block);                                                                               \
        REAL(name, void, void *, size_t, size_t)(block, second, third);                                                \
    }
RELEASERS(DEFINE_RELEASER)

static void *hook_realloc(void *old, size_t size)
{
    blocks_forget((uintptr_t)old);
    void *block = REAL(realloc, void *, void *, size_t)(old, size);
    return block ? note(block, "realloc", size, CALLER) : NULL;
}

static void *hook_reallocarray(void *old, size_t count, size_t size)
{
    blocks_forget((uintptr_t)old);
    void *block = REAL(reallocarray, void *, void *, size_t, size_t)(old, count, size);
    return block ? note(block, "realloc", count * size, CALLER) : NULL;
}

static int hook_posix_memalign(void **block, size_t alignment, size_t size)
{
    int error = REAL(posix_memalign, int, void **, size_t, size_t)(block, alignment, size);
    if (!error && *block)
        note(*block, "posix_memalign", size, CALLER);
    return error;
}

/* What is only reserved takes no memory. */
static void *map(void *wanted, size_t size, int protection, int flags, int file, off_t offset, uintptr_t caller)
{
    if (flags & MAP_FIXED)
        blocks_forget_range((uintptr_t)wanted, size);
    void *start =
        REAL(mmap, void *, void *, size_t, int, int, int, off_t)(wanted, size, protection, flags, file, offset);
    return start != MAP_FAILED && flags & MAP_ANONYMOUS && protection & PROT_WRITE ? note(start, "", size, caller)
                                                                                   : start;
}

static void *hook_mmap(void *wanted, size_t size, int protection, int flags, int file, off_t offset)
{
    return map(wanted, size, protection, flags, file, offset, CALLER);
}

static void *hook_mmap64(void *wanted, size_t size, int protection, int flags, int file, off_t offset)
{
    return map(wanted, size, protection, flags, file, offset, CALLER);
}

/* Only a sample shows that the mapping is anonymous. */
static void *hook_mremap(void *old, size_t old_size, size_t size, int flags, void *wanted)
{
    bool sampled = blocks_forget_range((uintptr_t)old, old_size);
    void *start = REAL(mremap, void *, void *, size_t, size_t, int, ...)(old, old_size, size, flags, wanted);
    return start != MAP_FAILED && sampled ? note(start, "", size, CALLER) : start;
}

static int hook_munmap(void *start, size_t size)
{
    blocks_forget_range((uintptr_t)start, size);
    return REAL(munmap, int, void *, size_t)(start, size);
}

/* dlopen itself is not hooked, since where it searches depends on its caller. */
static void *hook_JVM_LoadLibrary(const char *path, size_t throws)
{
    void *library = REAL(JVM_LoadLibrary, void *, const char *, size_t)(path, throws);
    int host_errno = errno;
    if (library)
        setup.on_load();
    errno = host_errno;
    return library;
}

// NOLINTEND(*-no-int-to-ptr)

/* The C++ library's `new` calls malloc, where it is seen. That of jemalloc or tcmalloc does not. */
static void enter(enum index index, const char *name, uintptr_t hook, bool allocates)
{
    uintptr_t real = (uintptr_t)dlsym(RTLD_DEFAULT, name);
    struct library home;
    if (*name == '_' && !(library_at(real, &home) && library_segment(&home, PT_LOAD, table[AT_malloc].real)))
        real = 0;
    table[index] = (struct got_hook){name, real, hook, allocates, index >= AT_mmap};
}

const struct got_hook *hooks_open(struct hooks_setup given, size_t *count)
{
    *count = HOOKS;
    if (setup.take)
        return table;
    setup = given;
    seed = chance_seed();
#define ENTER_ALLOCATOR(name, ...) enter(AT_##name, #name, (uintptr_t)hook_##name, true);
#define ENTER_RELEASER(name) enter(AT_##name, #name, (uintptr_t)hook_##name, false);
#define ENTER_OTHER(name) enter(AT_##name, #name, (uintptr_t)hook_##name, AT_##name != AT_munmap);
    ALLOCATORS(ENTER_ALLOCATOR)
    RELEASERS(ENTER_RELEASER)
    OTHERS(ENTER_OTHER)
    MAPPERS(ENTER_OTHER)
    return table;
}

void hooks_set_interval(uint64_t bytes)
{
    interval = bytes;
}

void hooks_defer(struct hooks_hit *place)
{
    this_thread.deferred = place;
}
