/* The names of a census: its texts, and the labels that say what a reference is and how the walk treats it. */
#ifndef AGENT_CENSUS_LABELS_H
#define AGENT_CENSUS_LABELS_H

#include "agent/census/map.h"
#include "wire/census.h"

/*
 * An object is counted under the first path that reaches it. So the walk takes the references tier by tier, in the
 * order in which a person would look. One whose tier has not come yet waits for it.
 */
enum label_tier {
    TIER_OWN_STATIC,    /* the program's static fields, and every ordinary reference */
    TIER_LASTING_LOCAL, /* variables of the program's methods that stay on the stack, such as main */
    TIER_THREAD,        /* the fields of running threads, and so their ThreadLocals */
    TIER_JDK_STATIC,
    TIER_INDIRECT, /* references from JMX and from timers, to what is usually held elsewhere too */
    TIER_JVM,      /* JNI references, call sites, and the classes and loaders that are never unloaded */
    /* What only these hold is soon let go, so they don't count as second holders of the above. */
    TIER_LOCAL,
    TIER_FINALIZER,
    TIER_SOFT,
    TIERS
};

enum label_flag {
    LABEL_ROOT = 1,   /* it starts a new path, wherever the walk meets it. Every root's label has this */
    LABEL_OWN = 2,    /* a field that the JDK does not declare */
    LABEL_LOOP = 4,   /* a field whose type is the class that declares it, or a subclass: a link of a list or tree */
    LABEL_SILENT = 8, /* it adds nothing to the path */
};

struct label {
    uint32_t text, thread; /* texts */
    uint8_t kind;          /* an enum wire_link_kind */
    uint8_t tier, flags;
};

/* Starts zeroed. Ids are from 1. Text 0 is the empty one, and label 0 is an UNKNOWN with no text. */
struct labels {
    struct pool characters, starts, labels;
    struct map texts_by_hash, labels_by_hash;
    bool failed; /* memory ran short, and some id was 0 for that reason */
};

/* Equal texts have one id. One over WIRE_TEXT_MAX bytes is cut. */
uint32_t labels_add_text(struct labels *labels, const char *text);

/* It moves when a text is added. */
const char *labels_text(const struct labels *labels, uint32_t id);

/* Equal labels have one id. */
uint32_t labels_add(struct labels *labels, struct label label);

static inline struct label labels_get(const struct labels *labels, uint32_t id)
{
    return id ? ((const struct label *)labels->labels.items)[id - 1] : (struct label){0};
}

size_t labels_resident(const struct labels *labels);
void labels_release(struct labels *labels);

#endif
