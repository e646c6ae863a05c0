#include "profile/util/outfile.h"
#include "tests/unit/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[32];

static void set_up(void)
{
    snprintf(folder, sizeof folder, "/tmp/outfile-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    ck_assert_int_eq(chdir(folder), 0);
}

/* Also shows that no draft was left. */
static void tear_down(void)
{
    unlink("file");
    unlink("link");
    ck_assert_int_eq(rmdir(folder), 0);
}

static int write_text(int fd, const void *text)
{
    return dprintf(fd, "%s", (const char *)text) < 0 ? errno : 0;
}

static int save(const char *path, bool replace, outfile_writer *writer, const char *text)
{
    return outfile_save((struct outfile){path, replace}, writer, text);
}

static int write_and_fail(int fd, const void *text)
{
    write_text(fd, text);
    return ENOSPC;
}

static int write_after_a_rival(int fd, const void *text)
{
    ck_assert_int_eq(save("file", false, write_text, "rival"), 0);
    return write_text(fd, text);
}

static void assert_reads(int fd, const char *expected)
{
    char text[16] = "";
    ck_assert_int_eq(read(fd, text, sizeof text - 1), (int)strlen(expected));
    ck_assert_str_eq(text, expected);
    close(fd);
}

START_TEST(a_file_is_replaced_only_on_request_and_only_whole)
{
    ck_assert_int_eq(save("file", false, write_text, "old"), 0);
    ck_assert_int_eq(save("file", false, write_text, "new"), EEXIST);
    ck_assert_int_eq(save("file", true, write_and_fail, "new"), ENOSPC);
    assert_reads(open("file", O_RDONLY), "old");
    ck_assert_int_eq(symlink("file", "link"), 0);
    ck_assert_int_eq(save("link", true, write_text, "new"), 0);
    assert_reads(open("file", O_RDONLY), "new");
}
END_TEST

START_TEST(a_file_that_appears_meanwhile_is_kept)
{
    ck_assert_int_eq(save("file", false, write_after_a_rival, "ours"), EEXIST);
    assert_reads(open("file", O_RDONLY), "rival");
}
END_TEST

START_TEST(a_fifo_is_written_to)
{
    ck_assert_int_eq(mkfifo("file", 0600), 0);
    int reader = open("file", O_RDONLY | O_NONBLOCK);
    ck_assert_int_eq(save("file", true, write_text, "through"), 0);
    assert_reads(reader, "through");
}
END_TEST

START_TEST(the_check_foresees_failures_and_makes_nothing)
{
    ck_assert_int_eq(outfile_check((struct outfile){"missing/file", false}), ENOENT);
    ck_assert_int_eq(outfile_check((struct outfile){".", true}), EISDIR);
    ck_assert_int_eq(outfile_check((struct outfile){"file", false}), 0);
    ck_assert_int_ne(access("file", F_OK), 0);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_file_is_replaced_only_on_request_and_only_whole);
    tcase_add_test(tests, a_file_that_appears_meanwhile_is_kept);
    tcase_add_test(tests, a_fifo_is_written_to);
    tcase_add_test(tests, the_check_foresees_failures_and_makes_nothing);
}
