/*
 * The log is set with the diagnostic command VM.log. libjvm runs those through a table whose layout differs between
 * releases, so we go through the JDK's own native method, which was built for this JVM. Called as a plain function, it
 * loads no class and starts no part of JMX.
 */
#include "agent/jvm/jvm_log.h"

#include "agent/base/jni_util.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef jint(JNICALL *load_function)(JavaVM *vm, void *reserved);
typedef jstring(JNICALL *command_function)(JNIEnv *jni, jobject unused, jstring command);

/* Returns what the command printed, for the caller to free, or NULL. */
static char *run_command(JNIEnv *jni, command_function execute, const char *command)
{
    jstring line = (*jni)->NewStringUTF(jni, command);
    jstring reply = jni_util_failed(jni) ? NULL : execute(jni, NULL, line);
    const char *chars = jni_util_failed(jni) || !reply ? NULL : (*jni)->GetStringUTFChars(jni, reply, NULL);
    if (jni_util_failed(jni) || !chars)
        return NULL;
    char *text = strdup(chars);
    (*jni)->ReleaseStringUTFChars(jni, reply, chars);
    return text;
}

/* In a selection such as "all=warning,gc*=info", the last entry that covers a tag decides. */
static bool logs_only_jvmti_problems(char *selection)
{
    bool only_problems = false;
    for (char *level = NULL; (level = strsep(&selection, ","));) {
        const char *tags = strsep(&level, "=");
        if (level && (strcmp(tags, "all") == 0 || strcmp(tags, "jvmti") == 0 || strcmp(tags, "jvmti*") == 0))
            only_problems = strcmp(level, "warning") == 0 || strcmp(level, "error") == 0;
    }
    return only_problems;
}

/* `line` is one of VM.log's list, where an output reads " #0: stdout all=warning uptime,level,tags". */
static void mute_output(JNIEnv *jni, command_function execute, char *line)
{
    char *rest = NULL;
    const char *number = strtok_r(line, " ", &rest);
    if (!number || (strcmp(number, "#0:") != 0 && strcmp(number, "#1:") != 0))
        return;
    const char *output = strtok_r(NULL, " ", &rest);
    char *selection = strtok_r(NULL, " ", &rest);
    const char *decorators = strtok_r(NULL, " ", &rest); /* the command resets them unless it is given them */
    char *command = NULL;
    if (decorators && logs_only_jvmti_problems(selection) &&
        asprintf(&command, "VM.log output=%s what=jvmti=off decorators=%s", output, decorators) >= 0) {
        free(run_command(jni, execute, command));
        free(command);
    }
}

static void *open_library(JNIEnv *jni)
{
    char home[NAMES_SIZE];
    char path[NAMES_SIZE + sizeof "/lib/libmanagement_ext.so"];
    snprintf(path, sizeof path, "%s/lib/libmanagement_ext.so", jni_util_property(jni, "java.home", home));
    return dlopen(path, RTLD_LAZY);
}

void jvm_log_mute_jvmti(JavaVM *vm, JNIEnv *jni)
{
    void *library = open_library(jni);
    if (!library)
        return;
    load_function load = NULL;
    command_function execute = NULL;
    *(void **)&load = dlsym(library, "JNI_OnLoad");
    *(void **)&execute =
        dlsym(library, "Java_com_sun_management_internal_DiagnosticCommandImpl_executeDiagnosticCommand");
    if (load && execute && jni_util_push_frame(jni)) {
        bool loaded = load(vm, NULL) != JNI_ERR;
        char *list = !jni_util_failed(jni) && loaded ? run_command(jni, execute, "VM.log list") : NULL;
        for (char *rest = list; rest;)
            mute_output(jni, execute, strsep(&rest, "\n"));
        free(list);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    dlclose(library);
}
