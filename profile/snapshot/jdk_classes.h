/* The JDK classes that jhat and VisualVM look up by name in any heap. */
#ifndef PROFILE_SNAPSHOT_JDK_CLASSES_H
#define PROFILE_SNAPSHOT_JDK_CLASSES_H

#include "profile/model/jvm_info.h"
#include "profile/snapshot/encoder.h"

enum {
    JDK_CLASSES_THREAD_SIZE = HPROF_ID_SIZE + 1 + 4 /* of the fields of java.lang.Thread: name, daemon, priority */
};

/* Starts the heap, and sets `out->loader`, without which jhat hides a class as one of the platform's. */
void jdk_classes_write(struct encoder *out, const struct jvm_info *facts);

#endif
