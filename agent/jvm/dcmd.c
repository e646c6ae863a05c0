/*
 * libjvm runs these commands through a table whose layout differs between releases, so we call the JDK's own native
 * method, which was built for this JVM, as a plain function.
 */
#include "agent/jvm/dcmd.h"

#include "agent/base/jni_util.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef jint(JNICALL *load_function)(JavaVM *vm, void *reserved);
typedef jstring(JNICALL *command_function)(JNIEnv *jni, jobject unused, jstring command);

static command_function execute;

void dcmd_open(JavaVM *vm, JNIEnv *jni)
{
    char home[NAMES_SIZE];
    char path[NAMES_SIZE + sizeof "/lib/libmanagement_ext.so"];
    snprintf(path, sizeof path, "%s/lib/libmanagement_ext.so", jni_util_property(jni, "java.home", home));
    void *library = dlopen(path, RTLD_LAZY);
    if (!library)
        return;
    load_function load = NULL;
    *(void **)&load = dlsym(library, "JNI_OnLoad");
    bool loaded = load && load(vm, NULL) != JNI_ERR;
    if (!jni_util_failed(jni) && loaded)
        *(void **)&execute =
            dlsym(library, "Java_com_sun_management_internal_DiagnosticCommandImpl_executeDiagnosticCommand");
}

char *dcmd_run(JNIEnv *jni, const char *command)
{
    if (!execute || !jni_util_push_frame(jni))
        return NULL;
    jstring line = (*jni)->NewStringUTF(jni, command);
    jstring reply = jni_util_failed(jni) ? NULL : execute(jni, NULL, line);
    const char *chars = jni_util_failed(jni) || !reply ? NULL : (*jni)->GetStringUTFChars(jni, reply, NULL);
    char *text = jni_util_failed(jni) || !chars ? NULL : strdup(chars);
    if (chars)
        (*jni)->ReleaseStringUTFChars(jni, reply, chars);
    (*jni)->PopLocalFrame(jni, NULL);
    return text;
}
