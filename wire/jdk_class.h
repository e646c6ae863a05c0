/* Tells the JDK's classes from the program's, alike in the agent and in the views. */
#ifndef WIRE_JDK_CLASS_H
#define WIRE_JDK_CLASS_H

#include <stdbool.h>

/* Whether a class, named in source form, is in one of the JDK's packages. Such a frame is not a site. */
bool wire_is_jdk_class(const char *name);

#endif
