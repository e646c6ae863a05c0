#include "agent/gc/g1_regions.h"

#include "agent/base/hotspot.h"

#include <string.h>

enum {
    SHIFT_MIN = 20, /* regions have from 1 to 512 MiB */
    SHIFT_MAX = 29,
};

/* JDK 23 put "G1" before the names of these classes, so they are given with it. */
static struct hotspot_field region_field(const char *class, const char *name)
{
    struct hotspot_field field = hotspot_field(class, name);
    return field.found ? field : hotspot_field(class + strlen("G1"), name);
}

static const char *find_table(void)
{
    const char *const *heap = hotspot_field("Universe", "_collectedHeap").address;
    struct hotspot_field manager = hotspot_field("G1CollectedHeap", "_hrm");
    struct hotspot_field table = region_field("G1HeapRegionManager", "_regions");
    if (!heap || !*heap || !manager.type || !table.type || strchr(table.type, '*'))
        return NULL;
    const char *at = *heap + manager.offset;
    return (strchr(manager.type, '*') ? *(const char *const *)at : at) + table.offset; /* a pointer in JDK 12 to 15 */
}

static bool read_field(const char *table, const char *name, void *value, size_t size)
{
    struct hotspot_field field = hotspot_field("G1HeapRegionTable", name);
    if (field.found)
        memcpy(value, table + field.offset, size);
    return field.found;
}

bool g1_regions_open(struct g1_regions *regions)
{
    const char *table = find_table();
    struct hotspot_field type = region_field("G1HeapRegion", "_type"), tag = region_field("G1HeapRegionType", "_tag");
    const int32_t *starts = hotspot_constant("G1HeapRegionType::StartsHumongousTag");
    if (!starts)
        starts = hotspot_constant("HeapRegionType::StartsHumongousTag");
    if (!table || !type.found || !tag.found || !starts)
        return false;
    regions->tag_offset = type.offset + tag.offset;
    regions->starts_humongous = *starts;
    uintptr_t biased = 0;
    return read_field(table, "_base", (void *)&regions->table, sizeof regions->table) &&
           read_field(table, "_length", &regions->count, sizeof regions->count) &&
           read_field(table, "_bias", &regions->first, sizeof regions->first) &&
           read_field(table, "_shift_by", &regions->shift, sizeof regions->shift) &&
           read_field(table, "_biased_base", &biased, sizeof biased) &&
           /* The table states its start twice, which shows that these fields are what they seem. */
           biased == (uintptr_t)regions->table - regions->first * sizeof *regions->table &&
           regions->shift >= SHIFT_MIN && regions->shift <= SHIFT_MAX;
}

const void *g1_regions_humongous(const struct g1_regions *regions, size_t index)
{
    const char *region = index < regions->count ? regions->table[index] : NULL;
    if (!region || *(const int32_t *)(region + regions->tag_offset) != regions->starts_humongous)
        return NULL;
    return (const void *)((regions->first + index) << regions->shift); // NOLINT(performance-no-int-to-ptr)
}

bool g1_regions_has_humongous_at(const struct g1_regions *regions, const void *address)
{
    return address && g1_regions_humongous(regions, ((uintptr_t)address >> regions->shift) - regions->first) == address;
}
