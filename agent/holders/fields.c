#include "agent/holders/fields.h"

#include "agent/base/jni_util.h"

#include <stdio.h>
#include <string.h>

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

int32_t fields_of_interfaces(struct catalog *catalog, uint32_t class_id)
{
    int32_t fields = 0;
    catalog->visits++;
    for (uint32_t id = class_id; id; id = catalog->classes[id].parent)
        fields += count_new_interfaces(catalog, id);
    return fields;
}

int32_t fields_position(const struct catalog *catalog, jclass class, const char *name)
{
    char found[NAMES_SIZE] = "";
    for (int32_t position = 0; position < read_fields(catalog, class, position, found); position++) {
        if (strcmp(found, name) == 0)
            return position;
    }
    return -1;
}

uint32_t fields_name(struct catalog *catalog, uint32_t class_id, int32_t index, char name[NAMES_SIZE])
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
