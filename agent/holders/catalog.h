/* The JVM's classes and threads, which are tagged before the first walk and so are the first nodes of the graph. */
#ifndef AGENT_HOLDERS_CATALOG_H
#define AGENT_HOLDERS_CATALOG_H

#include "agent/base/names.h"
#include "agent/holders/graph.h"

#include <jvmti.h>

enum catalog_sort {
    CATALOG_PLAIN,
    CATALOG_LEAF, /* an array of primitives */
    CATALOG_WEAK, /* any reference object but a soft one */
    CATALOG_SOFT,
    CATALOG_THREAD_LOCAL,
};

struct catalog_class {
    uint32_t parent, loader; /* nodes; the JDK's own three loaders are 0 */
    uint32_t name_hash;
    int32_t referent, discovered; /* a reference object's fields that the collector treats specially */
    enum catalog_sort sort;
    /* The walk keeps these. */
    uint64_t instances, self_links; /* met in the first round */
    uint32_t followed_pass;
    bool leads_on; /* some instance refers to more than arrays of primitives */
    bool dead_end; /* none does, so after the first round they need no visit */
    bool eager;    /* its instances are tagged as they are met */
    /* The last search of interfaces that came by. */
    uint32_t visit;
};

struct catalog {
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    struct graph *graph;
    struct catalog_class *classes; /* by node. That of 0 stands for the classes that were loaded since */
    jweak *objects;                /* by node, for the classes and then the threads */
    uint32_t class_end, thread_end;
    uint32_t own_thread;
    uint32_t visits;
};

/* An environment that can tag, and whose end takes all its tags with it. NULL when the JVM refuses. */
jvmtiEnv *catalog_new_environment(JNIEnv *jni);

/* The first three fields are set, and the graph is empty. False when the JVM refuses or memory is short. */
bool catalog_open(struct catalog *catalog);
void catalog_close(struct catalog *catalog);

/* The node of an object, which is tagged if it is new. 0 for NULL, or when the graph is full. */
uint32_t catalog_node(struct catalog *catalog, jobject object);

/* A local reference to a class or thread. NULL for another node, or if it is gone. */
jobject catalog_object(const struct catalog *catalog, uint32_t node);

/* In source form; "?" if it is gone. */
void catalog_class_name(const struct catalog *catalog, jclass class, char name[NAMES_SIZE]);

/*
 * Writes com.acme.Cache.entries, or a '?' for the field. Returns the class that declares it, or 0. For `index`, JVMTI
 * counts first the fields of all interfaces, each once, and then those of the classes from Object down, static or not.
 */
uint32_t catalog_field_name(struct catalog *catalog, uint32_t class_id, int32_t index, char name[NAMES_SIZE]);

bool catalog_extends(const struct catalog *catalog, uint32_t class_id, uint32_t ancestor);

/* Whether that field of its instances keeps nothing alive. */
bool catalog_is_weak(const struct catalog_class *class, int32_t field);

/*
 * To look up a method whose class has been unloaded can crash the JVM. So this starts a frame of local references to
 * all classes, which PopLocalFrame must end before the next pass. False, and no frame, when the JVM refuses.
 */
bool catalog_hold_classes(const struct catalog *catalog);

/*
 * Makes the classes of a loader permanent where it is the program's own: some thread runs its code, and no other
 * loader has a class of the same name. Reads every thread's stack, in one short pause. Hold the classes first.
 */
void catalog_find_running_loaders(struct catalog *catalog);

#endif
