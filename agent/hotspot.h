/* What libjvm exports beyond JNI and JVMTI. Any of it may be missing. */
#ifndef AGENT_HOTSPOT_H
#define AGENT_HOTSPOT_H

/* The address of an exported symbol, or NULL. */
void *hotspot_symbol(const char *name);

/* Where the value of a -XX flag is kept, or NULL if this JVM has no such flag or does not tell. */
const void *hotspot_flag(const char *name);

#endif
