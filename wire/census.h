/*
 * The records of a census, which hold names and sizes and never an object's contents. They come in this order, perhaps
 * with records of other kinds between them:
 *
 *     CENSUS_BEGIN  CLASS...  NODE...  ROW...  LOADERS...  PLACE...  CENSUS_END
 *
 * The DEATHS of the samples that it did not reach follow, with an EXAMINED, unless it may have missed live objects in
 * number. One that has no END is void. Classes and nodes are numbered from 1 as they come, and 0 is none.
 *
 * The nodes form a tree of paths from the GC roots. Each reachable object is counted at one node, that of the path by
 * which the walk first came to it. Light nodes are left out, and are counted in their parents.
 */
#ifndef WIRE_CENSUS_H
#define WIRE_CENSUS_H

#include "wire/text.h"

#include <stdbool.h>
#include <stdint.h>

/* The most that one census has. */
enum {
    WIRE_CENSUS_CLASSES_MAX = 4096,
    WIRE_CENSUS_NODES_MAX = 16384,
    WIRE_CENSUS_DEPTH_MAX = 96, /* nodes in a path */
    WIRE_CENSUS_ROWS_MAX = 256,
    WIRE_CENSUS_LOADERS_MAX = 256,
    WIRE_ROW_CLASSES_MAX = 5,
    WIRE_ROW_SHARERS_MAX = 3,
};

/* Snapshots store these numbers too. The comments say what a link's text is. */
enum wire_link_kind {
    WIRE_LINK_UNKNOWN = 0,         /* none. What comes here was not found */
    WIRE_LINK_UNREACHABLE = 1,     /* none. No root leads to the objects; no node has this kind */
    WIRE_LINK_STATIC = 2,          /* com.acme.Shop.LISTENERS. A root, unless the class can be unloaded */
    WIRE_LINK_THREAD = 3,          /* the folded name of a running thread, for its Thread object */
    WIRE_LINK_THREAD_LOCAL = 4,    /* the field that has the ThreadLocal, or none. The node has the thread */
    WIRE_LINK_JNI_GLOBAL = 5,      /* none */
    WIRE_LINK_JVM = 6,             /* none, or a class that is never unloaded */
    WIRE_LINK_LOCAL = 7,           /* the method com.acme.Shop.main, or none. As a root, the node has the thread */
    WIRE_LINK_FIELD = 8,           /* com.acme.Listener.buffer, with the class that declares it */
    WIRE_LINK_SOFT = 9,            /* the same, for the referent of a soft reference */
    WIRE_LINK_ELEMENT = 10,        /* none */
    WIRE_LINK_LOOP = 11,           /* any number of these fields, with bars between them; no node has this kind */
    WIRE_LINK_LOADER = 12,         /* the class of a class loader, which holds the classes that it has defined */
    WIRE_LINK_CLASS = 13,          /* a class, which its instances hold, and which holds its loader */
    WIRE_LINK_FINALIZER = 14,      /* none. The objects wait for their finalizers */
    WIRE_LINK_CLASS_VALUE = 15,    /* the field that has the ClassValue, or none */
    WIRE_LINK_CALL_SITE = 16,      /* the class whose call sites and constants these are, or none for the JDK's */
    WIRE_LINK_CLOJURE_VAR = 17,    /* my.app.core/cache */
    WIRE_LINK_VIRTUAL_THREAD = 18, /* none. The stacks of parked virtual threads */
    WIRE_LINK_KINDS
};

/* Snapshots store these numbers too. */
enum wire_census_cause {
    WIRE_CENSUS_ASKED = 0,
    WIRE_CENSUS_HEAP_FULL = 1, /* the heap passed the threshold of the agent's option */
    WIRE_CENSUS_CONFIRM = 2,   /* the agent wanted to know whether the heap grows */
    WIRE_CENSUS_EXIT = 3,      /* the walk of the option `settle`. It follows its UNREACHED, and has no DEATHS */
};

struct wire_census_begin {
    uint64_t command; /* the id of the one that asked, or 0 */
    uint64_t cause;   /* an enum wire_census_cause */
    uint64_t time_ms; /* of the pause */
    uint64_t below;   /* the tracked samples numbered under this were looked for */
    uint64_t heap_used, heap_max;
};

/* Those of one name are one, whatever their loaders. The heaviest comes first. */
struct wire_census_class {
    struct wire_text name;
    uint64_t objects, bytes;
};

/* The figures of a node include those of all nodes under it. */
struct wire_census_node {
    uint64_t parent; /* an earlier node, or 0 for a root */
    uint64_t kind;   /* an enum wire_link_kind; a reader shows one that it does not know by its text */
    struct wire_text text;
    struct wire_text thread; /* folded, for a LOCAL or a THREAD_LOCAL at a root; else empty */
    struct wire_text loop;   /* the fields that may follow the link any number of times, with bars between them */
    uint64_t class_id;       /* the commonest class of the objects at the node itself; may be 0 */
    uint64_t objects, bytes, direct_bytes;
    uint64_t instances;     /* the objects that the link itself leads to: 1 for a map's table, and many for its "[]" */
    uint64_t largest_bytes; /* under the heaviest of those */
};

/*
 * Whether a holder's path goes on through a node. It does where one instance has most of the bytes, and where a few do
 * that are large collections themselves, such as the session maps of some web applications. Anything else is an entry.
 */
static inline bool wire_census_is_narrow(uint64_t instances, uint64_t largest_bytes, uint64_t objects, uint64_t bytes)
{
    const uint64_t few = 8, many = 64;
    if (instances <= 1 || largest_bytes >= bytes / 4 * 3)
        return true;
    if (instances <= few)
        return objects / instances >= many;
    return largest_bytes >= bytes / few && (double)objects * (double)largest_bytes >= (double)bytes * (double)many;
}

/*
 * One holder. It has what lies under `holder`, but for the rows whose holders lie under that, so rows don't overlap.
 * The heaviest comes first.
 */
struct wire_census_row {
    uint64_t holder; /* the node of the field that a person would clear: the last of the program's own, or the root */
    uint64_t end;    /* where its bytes spread out: `holder`, or a node under it. The row's path leads here */
    uint64_t objects, bytes, direct_bytes;
    int64_t retained_bytes; /* what clearing the holder would free; -1 if that was not worked out */
    uint64_t entries;       /* the objects over which the bytes spread at `end`, such as a map's entries; or 0 */
    bool rest;              /* other rows lie under `end`, and this one has what they leave */
    bool soft;              /* only soft references hold it, and the path has the first of them */
    size_t class_count, sharer_count;
    struct wire_row_class {
        uint64_t class_id, objects, bytes;
    } classes[WIRE_ROW_CLASSES_MAX]; /* heaviest first */
    struct wire_row_sharer {
        uint64_t node;  /* the end of another path that holds some of the row's objects too. Its figures may be 0 */
        uint64_t bytes; /* an estimate of how much */
    } sharers[WIRE_ROW_SHARERS_MAX];
};

/* The reachable class loaders of one class that one path keeps. The JDK's own three are not among them. */
struct wire_census_loaders {
    uint64_t class_id; /* of the loaders */
    uint64_t node;
    uint64_t count;
    uint64_t classes; /* that they have defined */
};

/*
 * Tracked samples that a path holds. A sample has one first place, and may have further ones. One that was looked for
 * and has no place at all had an address that could not be read, which happens only under ZGC.
 */
struct wire_census_place {
    uint64_t node;           /* 0 for samples that no root leads to */
    bool further;            /* they are counted at another node, but this path holds them too */
    size_t count;            /* at most WIRE_BATCH_MAX */
    const uint64_t *numbers; /* rising */
};

struct wire_census_end {
    uint64_t objects, bytes, direct_bytes; /* all that is reachable, softly too */
    uint64_t soft_bytes;                   /* the part that only soft references hold */
    uint64_t unread;                       /* references that the walk could not follow */
    uint64_t pauses;                       /* over 1 only if a first try failed */
    uint64_t pause_us;                     /* the longest */
    uint64_t total_pause_us;
    uint64_t walk_us;    /* from the start of the last pause to the answer */
    uint64_t walk_bytes; /* the memory that the walk itself took */
    bool forked;         /* else the heap was walked inside the pause */
};

#endif
