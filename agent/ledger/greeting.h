/* The record that opens each connection: which JVM this is. */
#ifndef AGENT_LEDGER_GREETING_H
#define AGENT_LEDGER_GREETING_H

#include "wire/buffer.h"
#include "wire/records.h"

#include <jni.h>

/* Encodes `hello` with the JVM's properties, and with its program's name unless it has a name. */
struct wire_buffer greeting_encode(JNIEnv *jni, struct wire_hello hello);

#endif
