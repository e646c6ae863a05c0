#include "agent/layout/rules.h"

#include "wire/jdk_class.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static const struct {
    const char *class;
    enum rules_role role;
} roles[] = {
    {"java/lang/Class", ROLE_MIRROR},
    {"java/lang/ClassLoader", ROLE_LOADER},
    {"java/lang/ThreadLocal", ROLE_THREAD_LOCAL},
    {"java/lang/ThreadLocal$ThreadLocalMap$Entry", ROLE_THREAD_LOCAL_ENTRY},
    {"java/lang/ClassValue", ROLE_CLASS_VALUE},
    {"java/lang/ClassValue$Entry", ROLE_CLASS_VALUE_ENTRY},
    {"clojure/lang/Var", ROLE_CLOJURE_VAR},
    {"jdk/internal/vm/StackChunk", ROLE_STACK_CHUNK},
    {"java/nio/DirectByteBuffer", ROLE_DIRECT_BUFFER},
    {"java/lang/Thread", ROLE_THREAD},
};

/* A rule with no kind leaves the field out. One with no text has the field's name, and "" is no text. */
static const struct rule {
    const char *field;
    enum wire_link_kind kind;
    enum label_tier tier;
    uint8_t flags;
    const char *text;
} rules[] = {
    /* The collector's own list. */
    {.field = "java.lang.ref.Reference.discovered"},

    /* These get their labels by the instance's role. */
    {.field = "java.lang.ThreadLocal$ThreadLocalMap$Entry.value"},
    {.field = "java.lang.ClassValue$Entry.value"},
    {.field = "clojure.lang.Var.root"},

    /* HotSpot also keeps a class's lock in the second. */
    {"java.lang.Class.classLoader", WIRE_LINK_FIELD, TIER_OWN_STATIC, LABEL_SILENT, NULL},
    {"java.lang.Class.componentType", WIRE_LINK_FIELD, TIER_OWN_STATIC, LABEL_SILENT, NULL},

    {"jdk.internal.vm.Continuation.tail", WIRE_LINK_VIRTUAL_THREAD, TIER_LOCAL, LABEL_ROOT, ""},

    /* What these lead to is usually held by the program too, where a person would rather look. */
    {"com.sun.jmx.mbeanserver.NamedObject.object", WIRE_LINK_FIELD, TIER_INDIRECT, 0, NULL},
    {"java.util.TaskQueue.queue", WIRE_LINK_FIELD, TIER_INDIRECT, 0, NULL},
    {"java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue.queue", WIRE_LINK_FIELD, TIER_INDIRECT, 0,
     NULL},

    /*
     * A buffer or a file points to its cleaner, which is in a list of all cleaners. The list is its head's, and not
     * that of the first buffer that the walk meets. Each cleaner can be reached from the head without going back.
     */
    {"jdk.internal.ref.Cleaner.next", WIRE_LINK_STATIC, TIER_JDK_STATIC, LABEL_ROOT, "jdk.internal.ref.Cleaner.first"},
    {.field = "jdk.internal.ref.Cleaner.prev"},
    {"jdk.internal.ref.PhantomCleanable.next", WIRE_LINK_JVM, TIER_JVM, LABEL_ROOT, "jdk.internal.ref.CleanerImpl"},
    {.field = "jdk.internal.ref.PhantomCleanable.prev"},
    {.field = "jdk.internal.ref.PhantomCleanable.list"},
    {.field = "jdk.internal.ref.PhantomCleanable.node"},
};

static const struct rule soft = {NULL, WIRE_LINK_SOFT, TIER_SOFT, 0, NULL};
static const struct rule finalizer = {NULL, WIRE_LINK_FINALIZER, TIER_FINALIZER, LABEL_ROOT, ""};
static const struct rule weak = {0};
/* A virtual thread is no root, and its ThreadLocals would get the name of the thread through which it was found. */
static const struct rule virtual_locals = {NULL, WIRE_LINK_THREAD, TIER_THREAD, LABEL_ROOT, "virtual"};

enum rules_role rules_role(const struct vm *vm, uintptr_t klass)
{
    for (size_t i = 0; i < COUNT(roles); i++) {
        if (klass_extends(vm, klass, roles[i].class))
            return roles[i].role;
    }
    return ROLE_NONE;
}

static const struct rule *rule_for(const struct vm *vm, uintptr_t klass, const char *field)
{
    if (strcmp(field, "java.lang.ref.Reference.referent") == 0) {
        if (klass_extends(vm, klass, "java/lang/ref/SoftReference"))
            return &soft;
        return klass_extends(vm, klass, "java/lang/ref/FinalReference") ? &finalizer : &weak;
    }
    if ((strcmp(field, "java.lang.Thread.threadLocals") == 0 ||
         strcmp(field, "java.lang.Thread.inheritableThreadLocals") == 0) &&
        klass_extends(vm, klass, "java/lang/VirtualThread"))
        return &virtual_locals;
    for (size_t i = 0; i < COUNT(rules); i++) {
        if (strcmp(field, rules[i].field) == 0)
            return &rules[i];
    }
    return NULL;
}

static bool extends(const struct vm *vm, uintptr_t klass, struct klass_symbol name)
{
    char text[NAMES_SIZE] = "";
    memcpy(text, name.text, name.length < sizeof text ? name.length : 0);
    return klass_extends(vm, klass, text);
}

static bool is_loop(const struct classes *classes, uintptr_t declarer, const struct klass_fields *field)
{
    if (field->signature.text[0] != 'L' || field->signature.length < 3)
        return false;
    struct klass_symbol type = {field->signature.text + 1, field->signature.length - 2};
    if (klass_symbol_is(type, "java/lang/Object"))
        return false;
    return extends(field->vm, declarer, type) ||
           extends(field->vm, classes_named(classes, type), klass_symbol(field->vm, declarer));
}

uint32_t rules_field(const struct classes *classes, struct labels *labels, uintptr_t klass, uintptr_t declarer,
                     const struct klass_fields *field)
{
    char name[NAMES_SIZE];
    klass_member_name(field->vm, declarer, field->name, name);
    const struct rule *rule = rule_for(field->vm, klass, name);
    if (rule && !rule->kind)
        return 0;
    struct label label = {.text = labels_add_text(labels, rule && rule->text ? rule->text : name)};
    if (rule) {
        label.kind = (uint8_t)rule->kind;
        label.tier = (uint8_t)rule->tier;
        label.flags = rule->flags;
    } else {
        label.kind = WIRE_LINK_FIELD;
        label.flags = (wire_is_jdk_class(name) ? 0 : LABEL_OWN) | (is_loop(classes, declarer, field) ? LABEL_LOOP : 0);
    }
    return labels_add(labels, label);
}

uint32_t rules_static(struct labels *labels, uintptr_t klass, const struct klass_fields *field, bool root)
{
    char name[NAMES_SIZE];
    klass_member_name(field->vm, klass, field->name, name);
    bool own = !wire_is_jdk_class(name);
    return labels_add(labels, (struct label){.text = labels_add_text(labels, name),
                                             .kind = WIRE_LINK_STATIC,
                                             .tier = root && !own ? TIER_JDK_STATIC : TIER_OWN_STATIC,
                                             .flags = (own ? LABEL_OWN : 0) | (root ? LABEL_ROOT : 0)});
}

uint32_t rules_call_sites(const struct vm *vm, struct labels *labels, uintptr_t klass, bool root)
{
    char name[NAMES_SIZE];
    klass_name(vm, klass, name);
    /* A class's string constants are here too, and a field that has one of them is the better holder. */
    return labels_add(labels, (struct label){.text = wire_is_jdk_class(name) ? 0 : labels_add_text(labels, name),
                                             .kind = WIRE_LINK_CALL_SITE,
                                             .tier = TIER_JVM,
                                             .flags = root ? LABEL_ROOT : 0});
}
