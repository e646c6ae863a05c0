#include "agent/holders/catalog.h"

#include "agent/base/jni_util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    FRAMES_MAX = 128,
    ALL_FRAMES_MAX = 50000, /* of all threads, which keeps that pause to some tens of milliseconds */
    NO_FIELD = -1,
};

static uint32_t tag_of(const struct catalog *catalog, jobject object)
{
    jlong tag = 0;
    if (object)
        (*catalog->jvmti)->GetTag(catalog->jvmti, object, &tag);
    return (uint32_t)tag;
}

uint32_t catalog_node(struct catalog *catalog, jobject object)
{
    uint32_t node = tag_of(catalog, object);
    if (node || !object)
        return node;
    node = graph_add_node(catalog->graph, 0);
    return (*catalog->jvmti)->SetTag(catalog->jvmti, object, node) ? 0 : node;
}

jobject catalog_object(const struct catalog *catalog, uint32_t node)
{
    bool known = node < catalog->thread_end && catalog->objects[node];
    return known ? (*catalog->jni)->NewLocalRef(catalog->jni, catalog->objects[node]) : NULL;
}

void catalog_class_name(const struct catalog *catalog, jclass class, char name[NAMES_SIZE])
{
    jvmtiEnv *jvmti = catalog->jvmti;
    char *signature = NULL;
    if (class && !(*jvmti)->GetClassSignature(jvmti, class, &signature, NULL))
        names_class(name, signature);
    else
        snprintf(name, NAMES_SIZE, "?");
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
}

bool catalog_extends(const struct catalog *catalog, uint32_t class_id, uint32_t ancestor)
{
    while (class_id && class_id != ancestor)
        class_id = catalog->classes[class_id].parent;
    return class_id != 0;
}

bool catalog_is_weak(const struct catalog_class *class, int32_t field)
{
    if (class->sort != CATALOG_WEAK && class->sort != CATALOG_SOFT)
        return false;
    return field == class->referent ? class->sort == CATALOG_WEAK : field == class->discovered;
}

static void release(const struct catalog *catalog, void *memory)
{
    (*catalog->jvmti)->Deallocate(catalog->jvmti, memory);
}

/* Returns the count of the class's own fields. If `name` is given and it has one at `position`, writes that. */
static int32_t read_fields(const struct catalog *catalog, jclass class, int32_t position, char *name)
{
    jvmtiEnv *jvmti = catalog->jvmti;
    jint count = 0;
    jfieldID *fields = NULL;
    if (!class || (*jvmti)->GetClassFields(jvmti, class, &count, &fields))
        return 0;
    char *text = NULL;
    if (name && position >= 0 && position < count &&
        !(*jvmti)->GetFieldName(jvmti, class, fields[position], &text, NULL, NULL))
        snprintf(name, NAMES_SIZE, "%s", names_to_utf8(text));
    release(catalog, text);
    release(catalog, fields);
    return count;
}

static int32_t count_fields(const struct catalog *catalog, uint32_t class_id)
{
    jclass class = catalog_object(catalog, class_id);
    int32_t count = read_fields(catalog, class, 0, NULL);
    (*catalog->jni)->DeleteLocalRef(catalog->jni, class);
    return count;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as interfaces extend each other. */
static int32_t count_new_interfaces(struct catalog *catalog, uint32_t class_id)
{
    jvmtiEnv *jvmti = catalog->jvmti;
    JNIEnv *jni = catalog->jni;
    jint count = 0;
    jclass *interfaces = NULL;
    int32_t fields = 0;
    if (!jni_util_push_frame(jni))
        return 0;
    jclass class = catalog_object(catalog, class_id);
    if (class && !(*jvmti)->GetImplementedInterfaces(jvmti, class, &count, &interfaces))
        jni_util_expect_references(jni, count);
    for (jint i = 0; i < count; i++) {
        jlong id = 0;
        (*jvmti)->GetTag(jvmti, interfaces[i], &id);
        if (id > 0 && id < catalog->class_end && catalog->classes[id].visit != catalog->visits) {
            catalog->classes[id].visit = catalog->visits;
            fields += read_fields(catalog, interfaces[i], 0, NULL) + count_new_interfaces(catalog, (uint32_t)id);
        }
    }
    release(catalog, interfaces);
    (*jni)->PopLocalFrame(jni, NULL);
    return fields;
}

/* The fields of the interfaces that a class and its superclasses have. */
static int32_t fields_of_interfaces(struct catalog *catalog, uint32_t class_id)
{
    int32_t fields = 0;
    catalog->visits++;
    for (uint32_t id = class_id; id; id = catalog->classes[id].parent)
        fields += count_new_interfaces(catalog, id);
    return fields;
}

/* Where a field stands among those that a class declares, or -1. */
static int32_t field_position(const struct catalog *catalog, jclass class, const char *name)
{
    char found[NAMES_SIZE] = "";
    for (int32_t position = 0; position < read_fields(catalog, class, position, found); position++) {
        if (strcmp(found, name) == 0)
            return position;
    }
    return -1;
}

uint32_t catalog_field_name(struct catalog *catalog, uint32_t class_id, int32_t index, char name[NAMES_SIZE])
{
    int32_t start = fields_of_interfaces(catalog, class_id);
    for (uint32_t id = class_id; id; id = catalog->classes[id].parent)
        start += count_fields(catalog, id);
    uint32_t owner = class_id;
    for (; owner; owner = catalog->classes[owner].parent) {
        start -= count_fields(catalog, owner);
        if (index >= start)
            break;
    }
    char field[NAMES_SIZE] = "?";
    jclass class = catalog_object(catalog, owner ? owner : class_id);
    read_fields(catalog, class, index - start, field);
    catalog_class_name(catalog, class, name);
    (*catalog->jni)->DeleteLocalRef(catalog->jni, class);
    names_append(name, ".", field);
    return owner;
}

/* The JDK's classes that the walk treats specially, as nodes. */
struct landmarks {
    uint32_t reference, soft, thread_local, builtin_loader;
};

static void note_landmark(struct landmarks *landmarks, const char *signature, uint32_t id)
{
    if (strcmp(signature, "Ljava/lang/ref/Reference;") == 0)
        landmarks->reference = id;
    else if (strcmp(signature, "Ljava/lang/ref/SoftReference;") == 0)
        landmarks->soft = id;
    else if (strcmp(signature, "Ljava/lang/ThreadLocal;") == 0)
        landmarks->thread_local = id;
    else if (strcmp(signature, "Ljdk/internal/loader/BuiltinClassLoader;") == 0)
        landmarks->builtin_loader = id;
}

static void describe(struct catalog *catalog, uint32_t id, jclass class, struct landmarks *landmarks)
{
    JNIEnv *jni = catalog->jni;
    struct catalog_class *entry = &catalog->classes[id];
    jclass parent = (*jni)->GetSuperclass(jni, class);
    entry->parent = tag_of(catalog, parent);
    (*jni)->DeleteLocalRef(jni, parent);
    char *signature = NULL;
    if ((*catalog->jvmti)->GetClassSignature(catalog->jvmti, class, &signature, NULL))
        return;
    note_landmark(landmarks, signature, id);
    entry->name_hash = (uint32_t)XXH3_64bits(signature, strlen(signature));
    if (signature[0] == '[' && strlen(signature) == 2)
        entry->sort = CATALOG_LEAF;
    (*catalog->jvmti)->Deallocate(catalog->jvmti, (unsigned char *)signature);
}

static void note_loader(struct catalog *catalog, uint32_t id, jclass class, const struct landmarks *landmarks)
{
    JNIEnv *jni = catalog->jni;
    jobject loader = NULL;
    (*catalog->jvmti)->GetClassLoader(catalog->jvmti, class, &loader);
    jclass loader_class = loader ? (*jni)->GetObjectClass(jni, loader) : NULL;
    uint32_t loader_class_id = tag_of(catalog, loader_class);
    if (loader && !catalog_extends(catalog, loader_class_id, landmarks->builtin_loader)) {
        catalog->classes[id].loader = catalog_node(catalog, loader);
        if (catalog->classes[id].loader && loader_class_id < catalog->class_end)
            catalog->graph->nodes[catalog->classes[id].loader].class_id = loader_class_id;
    } else {
        catalog->graph->nodes[id].flags |= GRAPH_PERMANENT;
    }
    (*jni)->DeleteLocalRef(jni, loader);
    (*jni)->DeleteLocalRef(jni, loader_class);
}

static void sort_classes(struct catalog *catalog, const jclass *classes, const struct landmarks *landmarks)
{
    jclass reference = landmarks->reference ? classes[landmarks->reference - 1] : NULL;
    int32_t referent = field_position(catalog, reference, "referent");
    int32_t discovered = field_position(catalog, reference, "discovered");
    for (uint32_t id = 1; id < catalog->class_end; id++) {
        struct catalog_class *entry = &catalog->classes[id];
        note_loader(catalog, id, classes[id - 1], landmarks);
        if (catalog_extends(catalog, id, landmarks->thread_local))
            entry->sort = CATALOG_THREAD_LOCAL;
        if (!catalog_extends(catalog, id, landmarks->reference))
            continue;
        int32_t first = fields_of_interfaces(catalog, id);
        entry->sort = catalog_extends(catalog, id, landmarks->soft) ? CATALOG_SOFT : CATALOG_WEAK;
        entry->referent = first + referent;
        entry->discovered = discovered == NO_FIELD ? NO_FIELD : first + discovered;
    }
}

/* Gives the objects the next nodes, in their order. */
static bool enrol(struct catalog *catalog, const jobject *objects, jint count)
{
    for (jint i = 0; i < count; i++) {
        uint32_t node = graph_add_node(catalog->graph, 0);
        if (!node || (*catalog->jvmti)->SetTag(catalog->jvmti, objects[i], node))
            return false;
        catalog->objects[node] = (*catalog->jni)->NewWeakGlobalRef(catalog->jni, objects[i]);
        catalog->thread_end = node + 1;
        if (jni_util_failed(catalog->jni))
            return false;
    }
    return true;
}

static bool fill(struct catalog *catalog, const jclass *classes, jint class_count, const jthread *threads, jint count)
{
    catalog->class_end = (uint32_t)class_count + 1;
    catalog->classes = calloc(catalog->class_end, sizeof *catalog->classes);
    catalog->objects = calloc(catalog->class_end + (size_t)count, sizeof(jweak));
    if (!catalog->classes || !catalog->objects || !enrol(catalog, classes, class_count) ||
        !enrol(catalog, threads, count))
        return false;
    struct landmarks landmarks = {0};
    for (uint32_t id = 1; id < catalog->class_end; id++)
        describe(catalog, id, classes[id - 1], &landmarks);
    sort_classes(catalog, classes, &landmarks);
    jthread self = NULL;
    (*catalog->jvmti)->GetCurrentThread(catalog->jvmti, &self);
    catalog->own_thread = catalog_node(catalog, self);
    return landmarks.reference != 0;
}

jvmtiEnv *catalog_new_environment(JNIEnv *jni)
{
    JavaVM *vm = NULL;
    jvmtiEnv *jvmti = NULL;
    if ((*jni)->GetJavaVM(jni, &vm) || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11))
        return NULL;
    if (!(*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_tag_objects = 1}))
        return jvmti;
    (*jvmti)->DisposeEnvironment(jvmti);
    return NULL;
}

/* The local references would be roots, so they all end here. */
bool catalog_open(struct catalog *catalog)
{
    jvmtiEnv *jvmti = catalog->jvmti;
    JNIEnv *jni = catalog->jni;
    jint class_count = 0, thread_count = 0;
    jclass *classes = NULL;
    jthread *threads = NULL;
    if (!jni_util_push_frame(jni))
        return false;
    bool listed = !(*jvmti)->GetLoadedClasses(jvmti, &class_count, &classes) &&
                  !(*jvmti)->GetAllThreads(jvmti, &thread_count, &threads);
    jni_util_expect_references(jni, class_count + thread_count);
    bool filled = listed && fill(catalog, classes, class_count, threads, thread_count);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)threads);
    (*jni)->PopLocalFrame(jni, NULL);
    return filled;
}

void catalog_close(struct catalog *catalog)
{
    for (uint32_t node = 1; node < catalog->thread_end; node++) {
        if (catalog->objects[node])
            (*catalog->jni)->DeleteWeakGlobalRef(catalog->jni, catalog->objects[node]);
    }
    free(catalog->objects);
    free(catalog->classes);
}

bool catalog_hold_classes(const struct catalog *catalog)
{
    jvmtiEnv *jvmti = catalog->jvmti;
    jint count = 0;
    jclass *classes = NULL;
    if (!jni_util_push_frame(catalog->jni))
        return false;
    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes)) {
        (*catalog->jni)->PopLocalFrame(catalog->jni, NULL);
        return false;
    }
    jni_util_expect_references(catalog->jni, count);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
    return true;
}

static bool has_namesake(const struct catalog *catalog, uint32_t id)
{
    for (uint32_t other = 1; other < catalog->class_end; other++) {
        if (other != id && catalog->classes[other].name_hash == catalog->classes[id].name_hash)
            return true;
    }
    return false;
}

static void note_running(struct catalog *catalog, jmethodID method)
{
    jclass class = NULL;
    (*catalog->jvmti)->GetMethodDeclaringClass(catalog->jvmti, method, &class);
    uint32_t id = tag_of(catalog, class);
    (*catalog->jni)->DeleteLocalRef(catalog->jni, class);
    struct graph_node *nodes = catalog->graph->nodes;
    if (id == 0 || id >= catalog->class_end || nodes[id].flags & GRAPH_PERMANENT ||
        catalog->classes[id].visit == catalog->visits)
        return;
    catalog->classes[id].visit = catalog->visits;
    if (has_namesake(catalog, id))
        return;
    for (uint32_t other = 1; other < catalog->class_end; other++) {
        if (catalog->classes[other].loader == catalog->classes[id].loader)
            nodes[other].flags = (uint8_t)((nodes[other].flags | GRAPH_PERMANENT) & ~GRAPH_WANTED);
    }
}

void catalog_find_running_loaders(struct catalog *catalog)
{
    jvmtiEnv *jvmti = catalog->jvmti;
    jint depth = ALL_FRAMES_MAX / (jint)(catalog->thread_end - catalog->class_end + 1), count = 0;
    jvmtiStackInfo *stacks = NULL;
    if (!jni_util_push_frame(catalog->jni))
        return;
    if (!(*jvmti)->GetAllStackTraces(jvmti, depth < FRAMES_MAX ? depth : FRAMES_MAX, &stacks, &count))
        jni_util_expect_references(catalog->jni, count);
    catalog->visits++;
    for (jint thread = 0; thread < count; thread++) {
        for (jint frame = 0; frame < stacks[thread].frame_count; frame++)
            note_running(catalog, stacks[thread].frame_buffer[frame].method);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)stacks);
    (*catalog->jni)->PopLocalFrame(catalog->jni, NULL);
}
