/* Turns the JVM's spellings into those that people know. */
#ifndef AGENT_BASE_NAMES_H
#define AGENT_BASE_NAMES_H

#include "wire/records.h"

enum {
    NAMES_SIZE = WIRE_TEXT_MAX + 1
};

/* Modified UTF-8 to standard UTF-8, in place. A zero or a lone surrogate becomes '?'. Takes NULL; returns `text`. */
char *names_to_utf8(char *text);

/*
 * A class signature in source form: `[Lcom/acme/Cache$Entry;` is `com.acme.Cache$Entry[]`. The address of a hidden
 * class and the serial number of a lambda are dropped, so that two runs compare.
 */
void names_class(char name[NAMES_SIZE], const char *signature);

/* Adds a separator and a text to a name, as far as they fit. */
void names_append(char name[NAMES_SIZE], const char *separator, const char *text);

/* The main class, jar or source file, from the properties sun.java.command and java.class.path. No argument gets in. */
void names_program(char name[NAMES_SIZE], const char *command, const char *class_path);

#endif
