/* The loaded classes and their loaders, and which of them will never be unloaded. */
#ifndef AGENT_LAYOUT_CLASSES_H
#define AGENT_LAYOUT_CLASSES_H

#include "agent/census/map.h"
#include "agent/layout/klass.h"

struct classes_class {
    uintptr_t klass;
    uint32_t loader; /* an index */
    bool namesake;   /* another loader has a class of its name */
};

/* A hidden class that can be unloaded by itself has one of these too, with no object. */
struct classes_loader {
    uintptr_t object;      /* 0 for the boot loader */
    uint32_t first, count; /* its classes, which include those of arrays */
    uint32_t defined;      /* how many are not of arrays */
    uint32_t namesakes;
    bool of_jdk, permanent;
};

/* Starts zeroed. */
struct classes {
    struct pool classes, loaders;
    struct map by_klass, by_name, by_loader; /* to an index plus 1 */
};

/* False when memory is short. */
bool classes_load(struct classes *classes, const struct vm *vm);
void classes_release(struct classes *classes);
size_t classes_resident(const struct classes *classes);

static inline struct classes_class *classes_at(const struct classes *classes, size_t index)
{
    return (struct classes_class *)classes->classes.items + index;
}

static inline struct classes_loader *classes_loader_of(const struct classes *classes, const struct classes_class *class)
{
    return (struct classes_loader *)classes->loaders.items + class->loader;
}

/* These give NULL or 0 if there is none. */
const struct classes_class *classes_find(const struct classes *classes, uintptr_t klass);
const struct classes_loader *classes_find_loader(const struct classes *classes, uintptr_t object);

/* By a name in HotSpot's spelling. Of several, it is that of the oldest loader. */
uintptr_t classes_named(const struct classes *classes, struct klass_symbol name);

bool classes_can_unload(const struct classes *classes, uintptr_t klass);

/*
 * Takes note that a thread is in a method of this class. A server or a launcher runs in a loader of its own, which is
 * as good as permanent. An application that was deployed again is not, even if a thread is still in its old code.
 */
void classes_note_running(struct classes *classes, const struct vm *vm, uintptr_t klass);

#endif
