#include "tools/json/diagnose_json.h"

#include "tools/json/census_diff_json.h"
#include "tools/json/census_json.h"
#include "tools/json/emit.h"
#include "tools/json/leaks_json.h"

/* The rows go inside, since "rows" is taken by the sites of `leaks`. */
static json_t *whole_census_json(const struct census_view *view)
{
    static const char *const keys[] = {"rows", "other_bytes", "soft_rows", "other_soft_bytes", "loaders"};
    json_t *all = census_json(view), *census = json_incref(json_object_get(all, "census"));
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        json_object_set(census, keys[i], json_object_get(all, keys[i]));
    json_decref(all);
    return census;
}

static json_t *watch_json(const struct diagnose_watch *watch)
{
    static const char *const ends[] = {
        [DIAGNOSE_TIME_UP] = "time_up",     [DIAGNOSE_INTERRUPTED] = "interrupted",
        [DIAGNOSE_JVM_ENDED] = "jvm_ended", [DIAGNOSE_HEAP_FULL] = "heap_full",
        [DIAGNOSE_KNOWN] = "known",
    };
    return json_pack("{s:I, s:s, s:s?, s:s?, s:s?}", "from_ms", (json_int_t)watch->from_ms, "end", ends[watch->end],
                     "census_refusal", watch->census_refusal, "sampling_refusal", watch->sampling_refusal,
                     "native_refusal", watch->native_refusal);
}

json_t *diagnose_json(const struct diagnose_view *view, const char *file)
{
    json_t *json = leaks_json(&view->leaks);
    json_object_set_new(json, "watch", watch_json(view->watch));
    json_object_set_new(json, "census", view->census.census ? whole_census_json(&view->census) : json_null());
    json_object_set_new(json, "by_holder", view->change.sentence ? census_diff_json(&view->change) : json_null());
    if (file)
        json_object_set_new(json, "file", emit_text(file));
    return json;
}
