#include "profile/snapshot/jdk_classes.h"

#define REFERENCE "java.lang.ref.Reference"
#define FIELDS(...) ((const struct encoder_field[]){__VA_ARGS__, {0}})

static const struct encoder_class plain_classes[] = {
    {.name = "java.lang.Object"},
    {.name = "java.lang.Class"},
    {.name = "java.lang.ClassLoader"},
    {.name = "[Ljava.lang.Object;"},
    {.name = "[Z"},
    {.name = "[C"},
    {.name = "[F"},
    {.name = "[D"},
    {.name = "[B"},
    {.name = "[S"},
    {.name = "[I"},
    {.name = "[J"},
    {.name = "java.lang.String", .fields = FIELDS({"value", HPROF_OBJECT, 0})},
    {.name = "java.lang.Thread",
     .fields = FIELDS({"name", HPROF_OBJECT, 0}, {"daemon", HPROF_BOOLEAN, 0}, {"priority", HPROF_INT, 0})},
    {.name = REFERENCE, .fields = FIELDS({"referent", HPROF_OBJECT, 0})},
    {.name = "java.lang.ref.WeakReference", .parent = REFERENCE},
    {.name = "java.lang.ref.SoftReference", .parent = REFERENCE},
    {.name = "java.lang.ref.FinalReference", .parent = REFERENCE},
    {.name = "java.lang.ref.PhantomReference", .parent = REFERENCE},
    {.name = "java.lang.ref.ReferenceQueue", .fields = FIELDS({"head", HPROF_OBJECT, 0})},
    {.name = "java.util.Hashtable$Entry", .fields = FIELDS({"key", HPROF_OBJECT, 0}, {"value", HPROF_OBJECT, 0})},
    {.name = "java.util.Properties", .fields = FIELDS({"table", HPROF_OBJECT, 0})},
};

/* What VisualVM shows as the environment. */
static uint64_t write_properties(struct encoder *out, const struct jvm_info *facts)
{
    const char *const properties[][2] = {
        {"java.vm.name", "heapsample: sizes are estimates"},
        {"java.vm.version", facts->java_version},
        {"java.vm.info", "sampled"},
        {"java.version", facts->java_version},
        {"java.vendor", facts->java_vendor},
        {"os.name", facts->os_name},
        {"os.version", facts->os_version},
        {"os.arch", facts->os_arch},
        {"sun.arch.data.model", "64"},
    };
    enum {
        COUNT = sizeof properties / sizeof *properties
    };
    uint64_t entries[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t pair[2];
        pair[0] = encoder_string(out, properties[i][0]);
        pair[1] = encoder_string(out, properties[i][1]);
        entries[i] = encoder_object(out, "java.util.Hashtable$Entry", pair, 2);
    }
    uint64_t table = encoder_array(out, HPROF_OBJECT, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        hprof_put_id(out->writer, entries[i]);
    return encoder_object(out, "java.util.Properties", &table, 1);
}

void jdk_classes_write(struct encoder *out, const struct jvm_info *facts)
{
    out->loader = 0;
    for (size_t i = 0; i < sizeof plain_classes / sizeof *plain_classes; i++)
        encoder_dump_class(out, plain_classes[i]);

    uint64_t queue = encoder_object(out, "java.lang.ref.ReferenceQueue", &(uint64_t){0}, 1);
    encoder_dump_class(out, (struct encoder_class){.name = "java.lang.ref.Finalizer",
                                                   .parent = "java.lang.ref.FinalReference",
                                                   .statics = FIELDS({"queue", HPROF_OBJECT, queue})});
    uint64_t properties = write_properties(out, facts);
    encoder_dump_class(out, (struct encoder_class){.name = "java.lang.System",
                                                   .statics = FIELDS({"props", HPROF_OBJECT, properties})});
    out->loader = encoder_object(out, "java.lang.ClassLoader", NULL, 0);
}
