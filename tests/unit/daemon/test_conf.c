/* The daemon's file of settings: its spellings, its errors, and what wins over what. */
#include "daemon/conf/conf_file.h"
#include "daemon/conf/conf_load.h"
#include "profile/util/memory.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof(array)[0]))

static char *read_bytes(struct conf *conf, const char *bytes, size_t size)
{
    FILE *file = tmpfile();
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fseek(file, 0, SEEK_SET), 0);
    *conf = conf_defaults();
    char *error = conf_file_read(conf, file, "f");
    fclose(file);
    return error;
}

static struct conf read_clean(const char *text)
{
    struct conf conf;
    char *error = read_bytes(&conf, text, strlen(text));
    ck_assert_pstr_eq(error, NULL);
    free(error);
    return conf;
}

static void expect_error(const char *bytes, size_t size, const char *start)
{
    struct conf conf;
    char *error = read_bytes(&conf, bytes, size);
    ck_assert_msg(error && strncmp(error, start, strlen(start)) == 0, "'%s' should start with '%s'", error, start);
    free(error);
}

static const char *const spellings[] = {
    "[daemon]\nstate_dir = /a b\nstate_max_age = 2h\nstate_max_size = 3m\n",
    "state_dir=/a b\nstate_max_age=120m\nstate_max_size=3145728",
    "\xEF\xBB\xBF[daemon]\r\nstate_dir = /a b\r\nstate_max_age = 7200s\r\nstate_max_size = 3MiB\r\n",
    "state_dir = /a b\rstate_max_age = 120min\rstate_max_size = 3072k\r",
    " [ Daemon ] \n  STATE_DIR\t=  /a b \n\tState_Max_Age = 2 H\n    state_max_size =\xC2\xA0 3 MB\t\n",
    "state_dir = \"/a b\" # one\nstate_max_age = '7200000ms' ; two\n; three\nstate_max_size = 3m # it's four\n",
    "state_max_age = 1d\nstate_dir = /a b\nstate_max_size = 3m\nstate_max_age = 2h\n",
    "state_dir = /a b\nstate_max_age = 1.5h 30m\nstate_max_size = 3.0Mi\n",
};

START_TEST(every_spelling_reads_alike)
{
    struct conf conf = read_clean(spellings[_i]);
    ck_assert_str_eq(conf.state_dir, "/a b");
    ck_assert_uint_eq(conf.state_max_age_ms, 7200000);
    ck_assert_uint_eq(conf.state_max_bytes, 3 << 20);
    ck_assert_uint_eq(conf.garbage, conf_defaults().garbage);
}
END_TEST

static const char *const mistakes[][2] = {
    {"\r\n\r\ngarbge = 1\r\n", "f:3: unknown key 'garbge'; the keys are socket_dir, state_dir, group, garbage,"},
    {"garbage = -1", "f:1: garbage is '-1', but must be a whole number from 0 to 100000"},
    {"garbage = 100001", "f:1: garbage is '100001'"},
    {"max_jvms = 0", "f:1: max_jvms is '0', but must be a whole number from 1 "},
    {"garbage =", "f:1: garbage is ''"},
    {"state_max_age = 30", "f:1: state_max_age is '30', but must be a time (such as 30s, 1h30m or 7d)"},
    {"state_max_age = 99999999999999999999999d", "f:1: state_max_age is"},
    {"state_max_age = 6M",
     "f:1: state_max_age is '6M', but must be a time (such as 30s, 1h30m or 7d) from 1s to 36500d; M is ambiguous"},
    {"state_max_size = 1,5g",
     "f:1: state_max_size is '1,5g', but must be a size (such as 512k or 1.5g) from 1k to 1024t; a comma is ambiguous"},
    {"state_dir = state", "f:1: state_dir is 'state', but must be a path that starts with /"},
    {"group = a, b", "f:1: group is 'a, b', but must be the name of one group"},
    {"group = \"a", "f:1: the value of group must end with the quote"},
    {"group = \"a\" b", "f:1: the value of group must end with the quote"},
    {"group = \"a\ngarbage = \"1\"", "f:1: the value of group must end with the quote"},
    {"listen = 9477", "f:1: listen is '9477', but must be HOST:PORT"},
    {"listen = ::1:9477", "f:1: listen is"},
    {"listen = [::1", "f:1: listen is"},
    {"listen = [::1]", "f:1: listen is"},
    {"listen = a:65536", "f:1: listen is"},
    {"listen = http://a:1", "f:1: listen is"},
    {"listen_token_file = token", "f:1: listen_token_file is 'token', but must be a path that starts with /"},
    {"listen_without_token = maybe", "f:1: listen_without_token is 'maybe', but must be yes or no"},
    {"[agent]\ngarbage = 1", "f:2: garbage is in the section [agent], but the only section is [daemon]"},
    {"garbage = 1\n  2\nwrong = 3", "f:2: the line must be 'key = value'"},
    {"[daemon\n", "f:1: the line must be"},
};

START_TEST(an_error_names_the_line_and_what_is_allowed)
{
    expect_error(mistakes[_i][0], strlen(mistakes[_i][0]), mistakes[_i][1]);
}
END_TEST

START_TEST(no_part_of_a_long_line_becomes_a_setting)
{
    for (int width = 150; width < 250; width++) {
        char *text = memory_format("#%*sgarbage = 1\nmax_jvms = 2 #%*sgarbage = 1\n", width, "", width, "");
        struct conf conf = read_clean(text);
        ck_assert_uint_eq(conf.garbage, conf_defaults().garbage);
        ck_assert_uint_eq(conf.max_jvms, 2);
        free(text);
    }
    char *text = memory_format("\nstate_dir = /%05000d\n", 0);
    expect_error(text, strlen(text), "f:2: state_dir is too long");
    free(text);
}
END_TEST

START_TEST(a_comment_starts_only_outside_quotes)
{
    struct conf conf = read_clean("[daemon] # it's\nstate_dir = '/a #b ;c' # it's\nlisten = # off\ngroup = a#b\n");
    ck_assert_str_eq(conf.state_dir, "/a #b ;c");
    ck_assert_str_eq(conf.listen, "");
    ck_assert_str_eq(conf.group, "a#b");
}
END_TEST

START_TEST(utf16_is_named)
{
    expect_error("\xFF\xFE#\0\n\0", 6, "f has zero bytes, as UTF-16");
}
END_TEST

START_TEST(each_key_sets_its_own_field_and_prints_as_it_reads)
{
    const char *text = "[daemon]\nsocket_dir = /a#b\nstate_dir = /c\ngroup = ops\ngarbage = 1\nmetrics_sites = 2\n"
                       "checkpoint_interval = 20ms\nout_of_memory_interval = 0\nstate_max_size = 4097\n"
                       "state_max_age = 90s\nmax_jvms = 6\nmax_jvms_per_user = 7\nmax_memory_per_user = 8g\n"
                       "max_control_connections = 9\nmax_control_connections_per_user = 10\n"
                       "listen = [::1]:11\nlisten_token_file = /d\nlisten_without_token = yes\nlisten_timeout = 12s\n";
    struct conf conf = read_clean(text);
    const uint64_t pairs[][2] = {
        {conf.garbage, 1},
        {conf.metrics_sites, 2},
        {conf.checkpoint_interval_ms, 20},
        {conf.out_of_memory_interval_ms, 0},
        {conf.state_max_bytes, 4097},
        {conf.state_max_age_ms, 90000},
        {conf.max_jvms, 6},
        {conf.max_jvms_per_user, 7},
        {conf.max_bytes_per_user, UINT64_C(8) << 30},
        {conf.max_control_connections, 9},
        {conf.listen_timeout_ms, 12000},
        {conf.max_control_connections_per_user, 10},
    };
    for (int i = 0; i < COUNT(pairs); i++)
        ck_assert_uint_eq(pairs[i][0], pairs[i][1]);
    char printed[1024] = "";
    FILE *out = fmemopen(printed, sizeof printed, "w");
    conf_print(&conf, out);
    fclose(out);
    ck_assert_str_eq(printed, text);
}
END_TEST

static void expect_state_dir(const char *socket_dir, const char *flag, const char *expected)
{
    struct conf conf;
    ck_assert(
        conf_load(&conf, &(struct conf_source){.file = "/dev/null", .socket_dir = socket_dir, .state_dir = flag}));
    ck_assert_str_eq(conf.state_dir, expected);
}

START_TEST(the_state_folder_follows_the_socket_folder)
{
    unsetenv("STATE_DIRECTORY");
    expect_state_dir("/run/heapsample", NULL, "/var/lib/heapsample");
    expect_state_dir("/mine", NULL, "/mine/state");
    setenv("STATE_DIRECTORY", "/first:/second", 1);
    expect_state_dir("/mine", NULL, "/first");
    expect_state_dir("/mine", "/flag", "/flag");
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_spelling_reads_alike, 0, COUNT(spellings));
    tcase_add_loop_test(tests, an_error_names_the_line_and_what_is_allowed, 0, COUNT(mistakes));
    tcase_add_test(tests, no_part_of_a_long_line_becomes_a_setting);
    tcase_add_test(tests, a_comment_starts_only_outside_quotes);
    tcase_add_test(tests, utf16_is_named);
    tcase_add_test(tests, each_key_sets_its_own_field_and_prints_as_it_reads);
    tcase_add_test(tests, the_state_folder_follows_the_socket_folder);
}
