/* Text that the agent reads inside the JVM: its options, and the names that the JVM gives it. */
#include "agent/base/names.h"
#include "tests/fuzz/fuzz.h"
#include "wire/agent_options.h"
#include "wire/setting_limits.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void parse_options(const char *text)
{
    struct agent_options options;
    char error[AGENT_OPTIONS_ERROR_SIZE];
    if (!agent_options_parse(&options, text, error)) {
        assert(*error && !strchr(error, '\n'));
        return;
    }
    assert(options.interval <= WIRE_INTERVAL_MAX && options.rate <= WIRE_RATE_MAX);
    assert(options.depth >= 1 && options.depth <= WIRE_DEPTH_MAX && options.track <= WIRE_TRACKED_MAX);
    assert(memchr(options.name, '\0', sizeof options.name));
    assert(memchr(options.socket.sun_path, '\0', sizeof options.socket.sun_path));
}

/* The input is a text, and after a zero byte a class path. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    assert(text);
    size_t length = strlen(text);
    size_t rest = length < size ? length + 1 : size;
    char *class_path = strndup((const char *)bytes + rest, size - rest);
    assert(class_path);

    parse_options(text);
    char name[NAMES_SIZE];
    names_class(name, text);
    assert(strlen(name) <= WIRE_TEXT_MAX);
    names_program(name, text, class_path);
    assert(*name);
    names_to_utf8(text);
    assert(strlen(text) <= length);

    free(class_path);
    free(text);
    return 0;
}

void fuzz_make_seeds(void)
{
    static const char *const texts[] = {
        "dir=/run/shop,interval=512KiB,rate=1000,depth=64,track=4096,name=shop,paused=false",
        "[[Lcom/acme/Cache$$Lambda$12.0x0000000800c03000;",
        "L\xED\xA0\xBD\xED\xB8\x80\xC0\x80;",
        "jdk.compiler/com.sun.tools.javac.launcher.Main src/Shop.java 8080",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        fuzz_add_seed(texts[i], strlen(texts[i]));
    static const char jar[] = "/my apps/shop.jar 8080\0/my apps/shop.jar";
    fuzz_add_seed(jar, sizeof jar);
}
