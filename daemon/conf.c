#include "daemon/conf.h"

#define MINUTE_MS UINT64_C(60000)
#define GIB (UINT64_C(1) << 30)

struct conf conf_defaults(void)
{
    return (struct conf){
        .group = "heapsample",
        .garbage = 200,
        .checkpoint_interval_ms = MINUTE_MS,
        .out_of_memory_interval_ms = 10 * MINUTE_MS,
        .state_max_bytes = GIB,
        .state_max_age_ms = MINUTE_MS * 60 * 24 * 30,
        .max_jvms = 1024,
        .max_jvms_per_user = 512,
        .max_bytes_per_user = 4 * GIB,
        .max_control_connections = 256,
        .max_control_connections_per_user = 64,
    };
}
