/* The agent's options, and the names that it makes of the JVM's. */
#include "agent/base/names.h"
#include "tests/unit/unit.h"
#include "wire/agent_options.h"

#include <stdlib.h>
#include <string.h>

static struct agent_options parse(const char *text)
{
    struct agent_options options;
    char error[AGENT_OPTIONS_ERROR_SIZE];
    ck_assert_msg(agent_options_parse(&options, text, error), "%s", error);
    return options;
}

START_TEST(no_options_give_the_defaults)
{
    unsetenv("HEAPSAMPLE_DIR");
    struct agent_options options = parse(NULL);
    ck_assert_str_eq(options.socket.sun_path, "/run/heapsample/agent.sock");
    ck_assert_uint_eq(options.interval, 524288);
    ck_assert_uint_eq(options.depth, 1024);
    ck_assert_str_eq(options.name, "");
    ck_assert(!options.paused);
}
END_TEST

START_TEST(the_dir_option_wins_over_the_environment)
{
    setenv("HEAPSAMPLE_DIR", "/from/env", 1);
    ck_assert_str_eq(parse("").socket.sun_path, "/from/env/agent.sock");
    ck_assert_str_eq(parse("dir=/a=b").socket.sun_path, "/a=b/agent.sock");
}
END_TEST

START_TEST(every_option_is_read_and_the_last_one_wins)
{
    struct agent_options options = parse("interval=1m,rate=0,,depth=7,track=300,name=my shop,paused,interval=64K,");
    ck_assert_uint_eq(options.interval, 65536);
    ck_assert_uint_eq(options.rate, 0);
    ck_assert_uint_eq(options.depth, 7);
    ck_assert_uint_eq(options.track, 300);
    ck_assert_str_eq(options.name, "my shop");
    ck_assert(options.paused);
    ck_assert(!parse("paused,paused=false").paused);
    ck_assert_uint_eq(options.census, 0);
    ck_assert_uint_eq(parse("census=85").census, 85);
    ck_assert_uint_eq(parse("census=5%").census, 5);
    ck_assert_uint_eq(parse("census=85,census=off").census, 0);
    ck_assert_int_eq(options.confirm, AGENT_OPTIONS_ON_GROWTH);
    ck_assert_int_eq(parse("confirm=always").confirm, AGENT_OPTIONS_ALWAYS);
    ck_assert_int_eq(parse("confirm=always,confirm=false").confirm, AGENT_OPTIONS_NEVER);
}
END_TEST

static const struct {
    const char *text, *named, *allowed;
} wrong[] = {
    {"intervall=1k", "'intervall'", "dir, interval, rate"},
    {"interval=fast", "'interval=fast'", "0 to 1g"},
    {"interval=2g", "'interval=2g'", "0 to 1g"},
    {"interval", "'interval='", "0 to 1g"},
    {"rate=-1", "'rate=-1'", "0 to 1000000"},
    {"depth=0", "'depth=0'", "1 to 8192"},
    {"depth=8193", "'depth=8193'", "1 to 8192"},
    {"track=255", "'track=255'", "256 to 1048576"},
    {"census", "'census='", "1 to 99"},
    {"census=0.8", "'census=0.8'", "1 to 99"},
    {"census=100", "'census=100'", "1 to 99"},
    {"confirm=often", "'confirm=often'", "true, false or always"},
    {"name=", "'name='", "1 to 255 bytes"},
    {"paused=may\nbe", "'paused=may?be'", "true or false"},
    {"dir=/0123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789",
     "'dir=/0123", "1 to 96 bytes"},
};

START_TEST(a_wrong_option_is_named_with_what_is_allowed)
{
    struct agent_options options;
    char error[AGENT_OPTIONS_ERROR_SIZE];
    ck_assert(!agent_options_parse(&options, wrong[_i].text, error));
    ck_assert_msg(strstr(error, wrong[_i].named) && strstr(error, wrong[_i].allowed), "%s", error);
}
END_TEST

static const char *const classes[][2] = {
    {"Ljava/lang/String;", "java.lang.String"},
    {"[B", "byte[]"},
    {"[[Lcom/acme/Cache$Entry;", "com.acme.Cache$Entry[][]"},
    {"LShop$$Lambda$14.0x0000000800c01000;", "Shop$$Lambda"},
    {"LShop$$Lambda$14/1175962212;", "Shop$$Lambda"},
    {"[Lcom/acme/Shop$$Lambda.0x00007f3c;", "com.acme.Shop$$Lambda[]"},
    {"Ljava/lang/invoke/LambdaForm$MH.0x0000000800c00400;", "java.lang.invoke.LambdaForm$MH"},
    {"LShop$1;", "Shop$1"},
    {"La\xED\xA0\xBD\xED\xB8\x80z;", "a\xF0\x9F\x98\x80z"},
    {"La\xC0\x80\xED\xA0\xBDz\xC3\xA9;", "a??z\xC3\xA9"},
};

START_TEST(a_class_is_named_as_in_source)
{
    char name[NAMES_SIZE];
    names_class(name, classes[_i][0]);
    ck_assert_str_eq(name, classes[_i][1]);
}
END_TEST

START_TEST(an_endless_class_name_is_cut)
{
    char signature[3 * NAMES_SIZE] = "[[L";
    memset(signature + 3, 'x', sizeof signature - 4);
    char name[NAMES_SIZE];
    names_class(name, signature);
    ck_assert_uint_eq(strlen(name), NAMES_SIZE - 1);
}
END_TEST

static const char *const programs[][3] = {
    {"com.acme.Shop --password secret", "lib/a.jar:lib/b.jar", "com.acme.Shop"},
    {"/opt/shop/shop.jar --password secret", "/opt/shop/shop.jar", "shop.jar"},
    {"/opt/my shop/my shop.jar secret", "/opt/my shop/my shop.jar", "my shop.jar"},
    {"jdk.compiler/com.sun.tools.javac.Main A.java", "", "com.sun.tools.javac.Main"},
    {"jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher src/Shop.java secret", "", "Shop.java"},
    {"jdk.compiler/com.sun.tools.javac.launcher.Main /home/alice smith/Shop.java secret", "", "Shop.java"},
    {"jdk.compiler/com.sun.tools.javac.launcher.Main /bin/sh secret.java", "", "sh"},
    {"", "", "java"},
};

START_TEST(a_program_is_named_without_its_arguments)
{
    char name[NAMES_SIZE];
    names_program(name, programs[_i][0], programs[_i][1]);
    ck_assert_str_eq(name, programs[_i][2]);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, no_options_give_the_defaults);
    tcase_add_test(tests, the_dir_option_wins_over_the_environment);
    tcase_add_test(tests, every_option_is_read_and_the_last_one_wins);
    tcase_add_loop_test(tests, a_wrong_option_is_named_with_what_is_allowed, 0, sizeof wrong / sizeof wrong[0]);
    tcase_add_loop_test(tests, a_class_is_named_as_in_source, 0, sizeof classes / sizeof classes[0]);
    tcase_add_test(tests, an_endless_class_name_is_cut);
    tcase_add_loop_test(tests, a_program_is_named_without_its_arguments, 0, sizeof programs / sizeof programs[0]);
}
