/*
 * RegisterNatives prints a warning on stdout, unless the second Java frame of its caller is of the boot loader. So it
 * is called from inside two calls of the only method of a class that we define there.
 */
#include "agent/jvm/rebind.h"

#include "agent/base/jni_util.h"

#include <string.h>

#define HELPER "heapsample/Rebind"

/* final class heapsample.Rebind { private static native void run(); } */
static const char helper_file[] = "\xCA\xFE\xBA\xBE\0\0\0\x34" /* the version of Java 8 */
                                  "\0\7\7\0\2\1\0\x11" HELPER  /* 6 constants: the class, */
                                  "\7\0\4\1\0\x10"
                                  "java/lang/Object"            /* its superclass, */
                                  "\1\0\3run\1\0\3()V"          /* and the method's name and type */
                                  "\0\x30\0\1\0\3\0\0\0\0"      /* no interfaces or fields */
                                  "\0\1\1\x0A\0\5\0\6\0\0\0\0"; /* the method, and no attributes */

static struct {
    jclass helper;
    jmethodID run;
    int depth;
    jclass class;
    JNINativeMethod method;
    bool done;
} job;

static JNINativeMethod method_of(const char *name, const char *signature, rebind_function function)
{
    JNINativeMethod method = {(char *)name, (char *)signature, NULL};
    memcpy(&method.fnPtr, &function, sizeof function);
    return method;
}

static void JNICALL run(JNIEnv *jni, jclass helper)
{
    if (++job.depth < 2)
        (*jni)->CallStaticVoidMethod(jni, helper, job.run);
    else
        job.done = (*jni)->RegisterNatives(jni, job.class, &job.method, 1) == JNI_OK;
    jni_util_failed(jni);
}

static void define_helper(JNIEnv *jni)
{
    JNINativeMethod method = method_of("run", "()V", (rebind_function)run);
    jclass helper = (*jni)->DefineClass(jni, HELPER, NULL, (const jbyte *)helper_file, sizeof helper_file - 1);
    bool bound = !jni_util_failed(jni) && (*jni)->RegisterNatives(jni, helper, &method, 1) == JNI_OK;
    job.run = jni_util_failed(jni) || !bound ? NULL : (*jni)->GetStaticMethodID(jni, helper, "run", "()V");
    job.helper = jni_util_failed(jni) || !job.run ? NULL : (*jni)->NewGlobalRef(jni, helper);
}

bool rebind(JNIEnv *jni, const char *class_name, const char *method, const char *signature, rebind_function function)
{
    if (!jni_util_push_frame(jni))
        return false;
    if (!job.helper)
        define_helper(jni);
    job.done = false;
    job.depth = 0;
    job.method = method_of(method, signature, function);
    jclass class = (*jni)->FindClass(jni, class_name);
    job.class = jni_util_failed(jni) || !job.helper ? NULL : (*jni)->NewGlobalRef(jni, class);
    if (job.class) {
        (*jni)->CallStaticVoidMethod(jni, job.helper, job.run);
        jni_util_failed(jni);
        (*jni)->DeleteGlobalRef(jni, job.class);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return job.done;
}
