#include "agent/jvm/jvm_log.h"

#include "agent/jvm/dcmd.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
static void mute_output(JNIEnv *jni, char *line)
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
        free(dcmd_run(jni, command));
        free(command);
    }
}

void jvm_log_mute_jvmti(JNIEnv *jni)
{
    char *list = dcmd_run(jni, "VM.log list");
    for (char *rest = list; rest;)
        mute_output(jni, strsep(&rest, "\n"));
    free(list);
}
