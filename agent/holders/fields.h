/*
 * The fields that a walk's indices stand for. JVMTI counts first the fields of all interfaces, each once, and then
 * those of the classes from Object down, static or not.
 */
#ifndef AGENT_HOLDERS_FIELDS_H
#define AGENT_HOLDERS_FIELDS_H

#include "agent/holders/catalog.h"

/* Writes com.acme.Cache.entries, or a '?' for the field. Returns the class that declares it, or 0. */
uint32_t fields_name(struct catalog *catalog, uint32_t class_id, int32_t index, char name[NAMES_SIZE]);

/* The fields of the interfaces that a class and its superclasses have. */
int32_t fields_of_interfaces(struct catalog *catalog, uint32_t class_id);

/* Where a field stands among those that a class declares, or -1. */
int32_t fields_position(const struct catalog *catalog, jclass class, const char *name);

#endif
