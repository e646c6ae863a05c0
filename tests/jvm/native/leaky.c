/* The native half of tests/workloads/outside/Natives.java. */
#include <errno.h>
#include <jni.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum way {
    MALLOC,
    CALLOC,
    REALLOC,
    MEMALIGN,
    ALIGNED,
    MMAP
};

JNIEXPORT jlong JNICALL Java_Natives_take(JNIEnv *jni, jclass class, jint way, jint size);
JNIEXPORT void JNICALL Java_Natives_give(JNIEnv *jni, jclass class, jint way, jlong address, jint size);
JNIEXPORT void JNICALL Java_Natives_takeInNativeThread(JNIEnv *jni, jclass class, jint count, jint size);
JNIEXPORT jint JNICALL Java_Natives_churn(JNIEnv *jni, jclass class, jint count, jint size);
JNIEXPORT jint JNICALL Java_Natives_churnInChild(JNIEnv *jni, jclass class);
JNIEXPORT void JNICALL Java_Natives_churnWhileCritical(JNIEnv *jni, jclass class, jbyteArray array);
JNIEXPORT jlong JNICALL Java_Natives_addressOfMalloc(JNIEnv *jni, jclass class);
JNIEXPORT jlong JNICALL Java_Natives_replace(JNIEnv *jni, jclass class, jlong address, jint size);
void *leaky_worker(void *order);

/* As libraries keep them that let their user choose an allocator. */
void (*volatile leaky_release)(void *) = free;
static void *volatile sink;

static void *take(enum way way, size_t size)
{
    void *block = NULL;
    switch (way) {
    case MALLOC:
        return malloc(size);
    case CALLOC:
        return calloc(size / 8, 8);
    case REALLOC:
        return realloc(malloc(size / 2), size); // NOLINT(*-unix.Malloc)
    case MEMALIGN:
        return posix_memalign(&block, 64, size) == 0 ? block : NULL;
    case ALIGNED:
        return aligned_alloc(64, size);
    case MMAP:
        break;
    }
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

JNIEXPORT jlong JNICALL Java_Natives_take(JNIEnv *jni, jclass class, jint way, jint size)
{
    return (jlong)memset(take((enum way)way, (size_t)size), 1, (size_t)size);
}

JNIEXPORT void JNICALL Java_Natives_give(JNIEnv *jni, jclass class, jint way, jlong address, jint size)
{
    void *block = (void *)address; // NOLINT(*-no-int-to-ptr)
    if (way == MMAP)
        munmap(block, (size_t)size);
    else if (way == CALLOC)
        leaky_release(block);
    else
        free(block);
}

JNIEXPORT jlong JNICALL Java_Natives_replace(JNIEnv *jni, jclass class, jlong address, jint size)
{
    free((void *)address); // NOLINT(*-no-int-to-ptr)
    return (jlong)malloc((size_t)size);
}

void *leaky_worker(void *order)
{
    const jint *count_and_size = order;
    for (jint i = 0; i < count_and_size[0]; i++)
        sink = malloc((size_t)count_and_size[1]);
    return NULL;
}

JNIEXPORT void JNICALL Java_Natives_takeInNativeThread(JNIEnv *jni, jclass class, jint count, jint size)
{
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)sysconf(_SC_THREAD_STACK_MIN) + 16384);
    if (pthread_create(&thread, &small, leaky_worker, (jint[]){count, size}) == 0)
        pthread_join(thread, NULL);
}

/* Returns how often errno was changed. */
JNIEXPORT jint JNICALL Java_Natives_churn(JNIEnv *jni, jclass class, jint count, jint size)
{
    jint changes = 0;
    for (jint i = 0; i < count; i++) {
        errno = EDOM;
        void *volatile block = malloc((size_t)size);
        free(block);
        changes += errno != EDOM;
    }
    return changes;
}

JNIEXPORT jint JNICALL Java_Natives_churnInChild(JNIEnv *jni, jclass class)
{
    int status = -1;
    pid_t child = fork();
    if (child == 0)
        _exit(Java_Natives_churn(jni, class, 1000, 100000));
    waitpid(child, &status, 0);
    return status;
}

JNIEXPORT void JNICALL Java_Natives_churnWhileCritical(JNIEnv *jni, jclass class, jbyteArray array)
{
    void *bytes = (*jni)->GetPrimitiveArrayCritical(jni, array, NULL);
    Java_Natives_churn(jni, class, 100, 100000);
    (*jni)->ReleasePrimitiveArrayCritical(jni, array, bytes, JNI_ABORT);
}

JNIEXPORT jlong JNICALL Java_Natives_addressOfMalloc(JNIEnv *jni, jclass class)
{
    return (jlong)malloc;
}
