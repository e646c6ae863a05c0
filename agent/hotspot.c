/* HotSpot describes its own types and fields for debuggers, in two tables whose layout it exports too. */
#include "agent/hotspot.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

void *hotspot_symbol(const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
}

static const char *pointer_at(const void *address)
{
    return address ? *(const char *const *)address : NULL;
}

static bool is_named(const void *address, const char *name)
{
    const char *found = pointer_at(address);
    return found && strcmp(found, name) == 0;
}

/* The address of one column in a row of the table "Struct" or "Type". NULL if either is missing. */
static const char *cell(const char *table, const char *row, const char *column)
{
    char symbol[64];
    snprintf(symbol, sizeof symbol, "gHotSpotVM%sEntry%s", table, column);
    const uint64_t *offset = hotspot_symbol(symbol);
    return row && offset ? row + *offset : NULL;
}

/* A column of the row that describes a field of the type JVMFlag or, given no field, the type itself. */
static const void *describe(const char *field, const char *column)
{
    const char *table = field ? "Struct" : "Type";
    const char *row = pointer_at(hotspot_symbol(field ? "gHotSpotVMStructs" : "gHotSpotVMTypes"));
    const char *type = cell(table, row, "TypeNameOffset");
    const char *next = cell(table, row, "ArrayStride");
    if (!type || !next)
        return NULL;
    for (size_t offset = 0; pointer_at(type + offset); offset += (size_t)(next - row)) {
        if (is_named(type + offset, "JVMFlag") &&
            (!field || is_named(cell(table, row + offset, "FieldNameOffset"), field)))
            return cell(table, row + offset, column);
    }
    return NULL;
}

const void *hotspot_flag(const char *name)
{
    const char *flags = pointer_at(pointer_at(describe("flags", "AddressOffset")));
    const size_t *count = (const void *)pointer_at(describe("numFlags", "AddressOffset"));
    const uint64_t *size = describe(NULL, "SizeOffset");
    const uint64_t *name_offset = describe("_name", "OffsetOffset");
    const uint64_t *value_offset = describe("_addr", "OffsetOffset");
    if (!flags || !count || !size || !name_offset || !value_offset)
        return NULL;
    for (const char *flag = flags; flag < flags + *count * *size; flag += *size) {
        if (is_named(flag + *name_offset, name))
            return pointer_at(flag + *value_offset);
    }
    return NULL;
}

bool hotspot_is_on(const char *flag)
{
    const bool *value = hotspot_flag(flag);
    return value && *value;
}
