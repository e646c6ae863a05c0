/* What libjvm exports beyond JNI and JVMTI. Any of it may be missing. */
#ifndef AGENT_HOTSPOT_H
#define AGENT_HOTSPOT_H

#include <stdbool.h>

/* The address of an exported symbol, or NULL. */
void *hotspot_symbol(const char *name);

/* Where the value of a -XX flag is kept, or NULL if this JVM has no such flag or does not tell. */
const void *hotspot_flag(const char *name);

/* For a flag that is on or off. False if it is not known. */
bool hotspot_is_on(const char *flag);

#endif
