#include "agent/ledger/greeting.h"

#include "agent/base/jni_util.h"
#include "wire/encode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A pod's host name is its own name, unless its spec sets one. The two variables are the usual ones to pass them in. */
static void name_pod(struct wire_hello *hello, char room[NAMES_SIZE])
{
    if (!getenv("KUBERNETES_SERVICE_HOST"))
        return;
    const char *pod = getenv("POD_NAME"), *space = getenv("POD_NAMESPACE");
    FILE *file = space ? NULL : fopen("/var/run/secrets/kubernetes.io/serviceaccount/namespace", "re");
    if (file) {
        if (fgets(room, NAMES_SIZE, file)) {
            room[strcspn(room, "\n")] = '\0';
            space = room;
        }
        fclose(file);
    }
    hello->pod = wire_text_of(pod ? pod : getenv("HOSTNAME"));
    hello->pod_namespace = wire_text_of(space);
}

struct wire_buffer greeting_encode(JNIEnv *jni, struct wire_hello hello)
{
    const struct {
        const char *key;
        struct wire_text *text;
    } properties[] = {{"java.version", &hello.java_version}, {"java.vendor", &hello.java_vendor},
                      {"java.vm.name", &hello.vm_name},      {"os.name", &hello.os_name},
                      {"os.version", &hello.os_version},     {"os.arch", &hello.os_arch}};
    char values[sizeof properties / sizeof properties[0]][NAMES_SIZE];
    for (size_t i = 0; i < sizeof properties / sizeof properties[0]; i++)
        *properties[i].text = wire_text_of(jni_util_property(jni, properties[i].key, values[i]));

    char command[NAMES_SIZE];
    char class_path[NAMES_SIZE];
    char program[NAMES_SIZE];
    names_program(program, jni_util_property(jni, "sun.java.command", command),
                  jni_util_property(jni, "java.class.path", class_path));
    if (hello.name.length == 0)
        hello.name = wire_text_of(program);

    char pod_namespace[NAMES_SIZE];
    name_pod(&hello, pod_namespace);

    struct wire_buffer greeting = {.limit = WIRE_BODY_MAX};
    wire_encode(&greeting, NULL, &(struct wire_record){WIRE_HELLO, .hello = hello});
    return greeting;
}
