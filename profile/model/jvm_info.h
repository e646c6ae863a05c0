/*
 * What is known about a JVM besides its samples. A table describes each fact, and snapshots and JSON are made from
 * the table: a new fact takes one line here and one in facts.c, and reads as 0 or "" from an older snapshot.
 */
#ifndef PROFILE_MODEL_JVM_INFO_H
#define PROFILE_MODEL_JVM_INFO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FACT_TEXT_SIZE = 256
};

#define FACT_RUNNING "running"
#define FACT_EXITED "exited"
#define FACT_LOST "lost" /* it went without a goodbye */

/* Texts have been through text_clean. Numbers are not negative, and times are milliseconds since 1970. */
struct jvm_info {
    char id[FACT_TEXT_SIZE];
    char agent_id[FACT_TEXT_SIZE];    /* in hex; by it the daemon knows an agent that reconnects */
    char incident_of[FACT_TEXT_SIZE]; /* in the copy that is saved for an incident, the id of the JVM itself */
    char name[FACT_TEXT_SIZE];
    char state[FACT_TEXT_SIZE];
    char java_version[FACT_TEXT_SIZE], java_vendor[FACT_TEXT_SIZE], vm_name[FACT_TEXT_SIZE];
    char os_name[FACT_TEXT_SIZE], os_version[FACT_TEXT_SIZE], os_arch[FACT_TEXT_SIZE];
    int64_t pid, uid;
    int64_t attached; /* 1 when the agent was loaded into a running JVM */
    int64_t start_ms; /* when the agent was loaded */
    int64_t time_ms;  /* when the agent last reported */

    int64_t sampling; /* 1, or 0 while stopped */
    int64_t interval, jvm_interval, rate, depth;

    int64_t heap_used_bytes, heap_committed_bytes, heap_max_bytes, heap_after_collection_bytes;
    int64_t collections; /* those that examined samples; with none, every sample is young */
    int64_t collection_ms;
    int64_t examined_below; /* samples numbered under this are live, and the others young */
    /* Collections of the whole heap, the old generation included, and the last of them. */
    int64_t old_collections, old_collection_ms;
    int64_t confirmed_below; /* `examined_below` as that one left it: live samples under this have survived it */
    int64_t settled;         /* 1 after a walk of the heap at the exit, whose time and reach those above have too */
    int64_t resident_bytes;  /* of the process; 0 when unknown */

    /* GC pauses since the agent was loaded, their total, and their share of the last ten seconds in thousandths. */
    int64_t gc_pauses, gc_pause_ms, gc_pause_permille;

    /* The statistics. They count from `totals_since_ms`, which is the start or the last reset. */
    int64_t totals_since_ms;
    int64_t collected_samples; /* found dead */
    int64_t dropped_samples;   /* taken by the agent and missing from the totals */
    /* The last time without a connection that cost samples, and how many of the dropped ones those are. */
    int64_t gap_start_ms, gap_end_ms, gap_samples;

    /* OutOfMemoryErrors, and the last of them. */
    int64_t out_of_memory_errors, out_of_memory_ms;
    int64_t
        out_of_memory_origin; /* one more than the id of an origin with its stack; it may be out of range in a file */
    char out_of_memory_message[FACT_TEXT_SIZE];

    int64_t peak;                  /* 1 when the profile is that of the heap's highest point, and not the latest */
    int64_t peak_unexamined_bytes; /* of its live bytes, those that were young; see peak.h */

    /* These count from the start. */
    int64_t last_number;       /* the highest sample number that is counted in the totals or as dropped */
    int64_t evicted_samples;   /* in the totals, but neither live nor garbage: the cap on tracked samples took them */
    int64_t stackless_samples; /* counted under the empty stack, for want of room for their own */
    int64_t folded_samples;    /* those of them that the daemon's pruning moved there */
    int64_t agent_cpu_ns, process_cpu_ns, agent_bytes;
};

enum fact_type {
    FACT_TEXT,
    FACT_NUMBER,
    FACT_FLAG, /* a number that is 0 or 1 */
};

struct fact {
    const char *name; /* in snapshots and in JSON, so it never changes */
    enum fact_type type;
    const char *section; /* the JSON object that holds it; NULL for a fact that only snapshots need */
    size_t offset;
};

/* Ends with a NULL name. */
extern const struct fact fact_table[];

const char *jvm_info_text(const struct jvm_info *facts, const struct fact *fact);
int64_t jvm_info_number(const struct jvm_info *facts, const struct fact *fact);

/* Cleans the text and cuts it to fit. */
void jvm_info_set_text(struct jvm_info *facts, const struct fact *fact, const char *bytes, size_t length);
void jvm_info_set_number(struct jvm_info *facts, const struct fact *fact, int64_t value);

/* False for a JVM that has ended, and for an incident. */
bool jvm_info_is_running(const struct jvm_info *facts);

/* Whether any sample can count as live: after a collection or the walk at the exit, or in a peak of young bytes. */
bool jvm_info_has_live(const struct jvm_info *facts);

/* The moment at which the ages of live samples are taken. */
int64_t jvm_info_aged_at(const struct jvm_info *facts);

#endif
