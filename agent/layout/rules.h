/* What the census knows of particular classes and fields of the JDK and of other languages' runtimes. */
#ifndef AGENT_LAYOUT_RULES_H
#define AGENT_LAYOUT_RULES_H

#include "agent/census/labels.h"
#include "agent/layout/classes.h"

/* An instance with a role takes more to read than its list of fields. */
enum rules_role {
    ROLE_NONE,
    ROLE_MIRROR, /* a java.lang.Class */
    ROLE_LOADER,
    ROLE_THREAD_LOCAL,
    ROLE_THREAD_LOCAL_ENTRY,
    ROLE_CLASS_VALUE,
    ROLE_CLASS_VALUE_ENTRY,
    ROLE_CLOJURE_VAR,
    ROLE_STACK_CHUNK,
    ROLE_DIRECT_BUFFER,
    ROLE_THREAD,
};

enum rules_role rules_role(const struct vm *vm, uintptr_t klass);

/*
 * The label of a reference field that `declarer` gives to the instances of `klass`. 0 if it keeps nothing alive, or if
 * its label depends on the instance.
 */
uint32_t rules_field(const struct classes *classes, struct labels *labels, uintptr_t klass, uintptr_t declarer,
                     const struct klass_fields *field);

/* The label of a static field. */
uint32_t rules_static(struct labels *labels, uintptr_t klass, const struct klass_fields *field, bool root);

/* The label of what a class's call sites and constants hold. */
uint32_t rules_call_sites(const struct vm *vm, struct labels *labels, uintptr_t klass, bool root);

#endif
