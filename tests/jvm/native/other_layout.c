/*
 * An agent that makes a JVM describe itself wrongly, as an unknown one might seem to. Its option is CLASS,FIELD,N: that
 * adds N to the field's offset in the table for debuggers, or hides the field if N is 0. The JVM never reads the table.
 */
#include <dlfcn.h>
#include <jvmti.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static uint64_t exported(const char *name)
{
    return *(const uint64_t *)dlsym(dlopen(NULL, RTLD_NOW), name);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)vm;
    (void)reserved;
    const char *class = strsep(&options, ","), *field = strsep(&options, ",");
    long change = strtol(options, NULL, 10);
    char *row = *(char **)dlsym(dlopen(NULL, RTLD_NOW), "gHotSpotVMStructs");
    for (;; row += exported("gHotSpotVMStructEntryArrayStride")) {
        const char *type = *(const char **)(row + exported("gHotSpotVMStructEntryTypeNameOffset"));
        const char **name = (const char **)(row + exported("gHotSpotVMStructEntryFieldNameOffset"));
        if (!type)
            return JNI_ERR;
        if (strcmp(type, class) != 0 || strcmp(*name, field) != 0)
            continue;
        if (change)
            *(int64_t *)(row + exported("gHotSpotVMStructEntryOffsetOffset")) += change;
        else
            *name = "";
        return JNI_OK;
    }
}
