/* The native methods of tests/workloads/Holders.java, which keep one object in a JNI global reference. */
#include <jni.h>

JNIEXPORT void JNICALL Java_Holders_pin(JNIEnv *jni, jclass class, jobject object);
JNIEXPORT void JNICALL Java_Holders_unpin(JNIEnv *jni, jclass class);

static jobject pinned;

JNIEXPORT void JNICALL Java_Holders_pin(JNIEnv *jni, jclass class, jobject object)
{
    (void)class;
    pinned = (*jni)->NewGlobalRef(jni, object);
}

JNIEXPORT void JNICALL Java_Holders_unpin(JNIEnv *jni, jclass class)
{
    (void)class;
    (*jni)->DeleteGlobalRef(jni, pinned);
}
