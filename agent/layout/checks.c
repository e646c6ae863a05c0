#include "agent/layout/checks.h"

#include "agent/base/jni_util.h"

enum {
    HANDLE_TAG = 3 /* the low bits of a JNI reference say which kind it is */
};

static jobject field_of(JNIEnv *jni, jobject object, const char *name, const char *signature)
{
    jfieldID field = object ? (*jni)->GetFieldID(jni, (*jni)->GetObjectClass(jni, object), name, signature) : NULL;
    return jni_util_failed(jni) || !field ? NULL : (*jni)->GetObjectField(jni, object, field);
}

/* FindClass is of no use here, since it may ask a class loader, which allocates. */
static void find_objects(struct checks *checks, jvmtiEnv *jvmti, JNIEnv *jni, jobject objects[CHECKS_OBJECTS])
{
    if ((*jvmti)->GetCurrentThread(jvmti, &objects[CHECKS_THREAD]))
        return;
    jclass thread_class = (*jni)->GetObjectClass(jni, objects[CHECKS_THREAD]);
    checks->method = (*jni)->GetMethodID(jni, thread_class, "getName", "()Ljava/lang/String;");
    if (jni_util_failed(jni))
        return;
    objects[CHECKS_NAME] = field_of(jni, objects[CHECKS_THREAD], "name", "Ljava/lang/String;");
    objects[CHECKS_BYTES] = field_of(jni, objects[CHECKS_NAME], "value", "[B");
    if (!objects[CHECKS_BYTES])
        return;
    jni_util_copy_string(jni, objects[CHECKS_NAME], checks->name, sizeof checks->name);
    jclass string_class = objects[CHECKS_CLASS] = (*jni)->GetObjectClass(jni, objects[CHECKS_NAME]);
    jfieldID order = (*jni)->GetStaticFieldID(jni, string_class, "CASE_INSENSITIVE_ORDER", "Ljava/util/Comparator;");
    if (jni_util_failed(jni))
        return;
    objects[CHECKS_STATIC] = (*jni)->GetStaticObjectField(jni, string_class, order);

    jint count = 0;
    jthreadGroup *groups = NULL;
    if ((*jvmti)->GetTopThreadGroups(jvmti, &count, &groups) || count == 0)
        return;
    jobject array = objects[CHECKS_GROUPS] = field_of(jni, groups[0], "groups", "[Ljava/lang/ThreadGroup;");
    (*jvmti)->Deallocate(jvmti, (unsigned char *)groups);
    if (array && (*jni)->GetArrayLength(jni, array) > 0)
        objects[CHECKS_GROUP] = (*jni)->GetObjectArrayElement(jni, array, 0);
    jni_util_failed(jni);
}

bool checks_prepare(struct checks *checks, const struct host *host, JNIEnv *jni)
{
    jobject objects[CHECKS_OBJECTS] = {0};
    if (!jni_util_push_frame(jni))
        return false;
    find_objects(checks, host->jvmti, jni, objects);
    for (size_t i = 0; i < CHECKS_OBJECTS && objects[i]; i++) {
        (*host->jvmti)->GetObjectSize(host->jvmti, objects[i], &checks->sizes[i]);
        checks->objects[i] = (*jni)->NewWeakGlobalRef(jni, objects[i]);
        if (jni_util_failed(jni))
            break;
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return checks->objects[CHECKS_STATIC] != NULL;
}

void checks_release(struct checks *checks, JNIEnv *jni)
{
    for (size_t i = 0; i < CHECKS_OBJECTS && checks->objects[i]; i++)
        (*jni)->DeleteWeakGlobalRef(jni, checks->objects[i]);
}

uintptr_t checks_resolve(const struct vm *vm, jobject reference)
{
    return vm_handle(vm, (uintptr_t)reference & ~(uintptr_t)HANDLE_TAG);
}

static bool is_labelled(const struct reader *reader, uint32_t label, const char *text)
{
    return strcmp(labels_text(&reader->labels, labels_get(&reader->labels, label).text), text) == 0;
}

static bool has_edge(struct reader *reader, uintptr_t from, uintptr_t to, const char *text)
{
    struct heap_object object;
    if (!reader_read(reader, &(struct heap_place){.object = from}, &object))
        return false;
    for (size_t i = 0; i < object.edge_count; i++) {
        if (object.edges[i].target == to && is_labelled(reader, object.edges[i].label, text))
            return true;
    }
    return false;
}

static bool has_root(const struct reader *reader, const struct pool *roots, uintptr_t target, enum wire_link_kind kind,
                     const char *text)
{
    for (size_t i = 0; i < roots->count; i++) {
        const struct heap_root *root = (const struct heap_root *)roots->items + i;
        if (root->target == target && labels_get(&reader->labels, root->label).kind == kind &&
            (!text || is_labelled(reader, root->label, text)))
            return true;
    }
    return false;
}

static bool has_size(struct reader *reader, uintptr_t address, uint64_t size)
{
    struct heap_object object;
    return reader_read(reader, &(struct heap_place){.object = address}, &object) && object.size == size;
}

static bool agrees_with_reports(struct reader *reader, const struct pool *reports)
{
    for (size_t i = 0; i < reports->count; i++) {
        const struct roots_report *report = (const struct roots_report *)reports->items + i;
        uint64_t length = 0;
        if (!has_size(reader, report->object, report->size))
            return false;
        bool is_array = objects_elements(&reader->vm, report->object, &length) != 0;
        if (report->length != (is_array ? (int64_t)length : -1))
            return false;
    }
    return true;
}

/* HotSpot counts each class's static references apart from its list of fields, so this tests thousands of lists. */
static bool counts_statics(const struct reader *reader)
{
    for (size_t i = 0; i < reader->classes.classes.count; i++) {
        uintptr_t klass = classes_at(&reader->classes, i)->klass;
        if (!classes_loader_of(&reader->classes, classes_at(&reader->classes, i))->of_jdk ||
            !klass_mirror(&reader->vm, klass))
            continue;
        uint32_t count = 0;
        for (struct klass_fields each = klass_fields(&reader->vm, klass); klass_next_field(&each);)
            count += each.is_static && each.is_reference;
        if (count != klass_static_references(&reader->vm, klass))
            return false;
    }
    return true;
}

const char *checks_run(const struct checks *checks, struct reader *reader, const struct pool *reports,
                       const struct pool *roots)
{
    const struct vm *vm = &reader->vm;
    uintptr_t known[CHECKS_OBJECTS];
    for (size_t i = 0; i < CHECKS_OBJECTS; i++)
        known[i] = checks_resolve(vm, checks->objects[i]);
    if (!has_root(reader, roots, known[CHECKS_THREAD], WIRE_LINK_THREAD, NULL))
        return "the address of a known thread is not among the roots";
    for (size_t i = 0; i < CHECKS_OBJECTS; i++) {
        if (known[i] && !has_size(reader, known[i], (uint64_t)checks->sizes[i]))
            return "the size of a known object is not what the JVM says";
    }
    if (!agrees_with_reports(reader, reports))
        return "the size or length of a root is not what the JVM says";
    if (!counts_statics(reader) ||
        !has_root(reader, roots, known[CHECKS_STATIC], WIRE_LINK_STATIC, "java.lang.String.CASE_INSENSITIVE_ORDER"))
        return "the static fields of a known class were not found";

    /* A program may rename any thread, and a collector may replace the bytes of a String with equal ones. */
    char name[NAMES_SIZE];
    objects_string(&reader->objects, known[CHECKS_NAME], name, sizeof name);
    uintptr_t bytes = vm_field(vm, known[CHECKS_NAME], reader->objects.string_value);
    if (known[CHECKS_NAME] && (strncmp(name, checks->name, strlen(checks->name)) != 0 ||
                               !has_edge(reader, known[CHECKS_NAME], bytes, "java.lang.String.value")))
        return "the fields of a known object were not found";
    if (known[CHECKS_GROUPS] && known[CHECKS_GROUP] && !has_edge(reader, known[CHECKS_GROUPS], known[CHECKS_GROUP], ""))
        return "the elements of a known array were not found";

    struct klass_symbol method;
    uintptr_t declarer = klass_of_method(vm, vm_word(vm, (uintptr_t)checks->method), &method);
    klass_member_name(vm, declarer, method, name);
    if (strcmp(name, "java.lang.Thread.getName") != 0)
        return "the name of a known method was not found";
    return NULL;
}
