#include "agent/outside/thread_watch.h"

#include "agent/base/hotspot.h"
#include "agent/base/jni_util.h"
#include "agent/jvm/rebind.h"
#include "agent/sampling/quota.h"
#include "wire/pool_name.h"

#include <string.h>
#include <xxhash.h>

static struct {
    struct host host;
    const struct capture *capture;
    void(JNICALL *start)(JNIEnv *jni, jobject thread);
    struct quota quota;
} watch;

static void JNICALL start_thread(JNIEnv *jni, jobject thread)
{
    watch.start(jni, thread);
    if ((*jni)->ExceptionCheck(jni))
        return;
    char name[POOL_NAME_SIZE];
    jni_util_thread_name(jni, watch.capture->thread_name_field, thread, name, sizeof name);
    pool_name_widen(name);
    uint64_t now_ms = host_time_ms(&watch.host);
    double chance = quota_keep(&watch.quota, XXH3_64bits(name, strlen(name)), now_ms);
    jweak weak = chance > 0 ? (*jni)->NewWeakGlobalRef(jni, thread) : NULL;
    if (!weak) {
        jni_util_failed(jni);
        return;
    }
    struct outsider sample = {
        .kind = WIRE_KIND_THREADS, .size = 1, .time_ms = now_ms, .weight = (float)(1 / chance), .handle = weak};
    if (!capture_outsider(watch.capture, &(struct capture_outsider){watch.host.jvmti, jni, sample, name, NULL, 0}))
        (*jni)->DeleteWeakGlobalRef(jni, weak);
}

void thread_watch_open(struct host host, const struct capture *capture, JNIEnv *jni)
{
    watch.host = host;
    watch.capture = capture;
    watch.quota.per_second = 20;
    watch.quota.at_first = 500;
    *(void **)&watch.start = hotspot_symbol("JVM_StartThread");
    if (watch.start)
        rebind(jni, "java/lang/Thread", "start0", "()V", (rebind_function)start_thread);
}

bool thread_watch_has_ended(JNIEnv *jni, const struct outsider *sample)
{
    jvmtiEnv *jvmti = watch.host.jvmti;
    jthread thread = (*jni)->NewLocalRef(jni, sample->handle);
    jint state = 0;
    if (!thread)
        return true;
    bool known = !(*jvmti)->GetThreadState(jvmti, thread, &state);
    (*jni)->DeleteLocalRef(jni, thread);
    return known && state & JVMTI_THREAD_STATE_TERMINATED;
}
