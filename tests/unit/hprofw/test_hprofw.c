#include "hprofw/reader.h"
#include "hprofw/writer.h"
#include "tests/unit/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LARGE = 3 * HPROF_SEGMENT_LIMIT + 5
};

static struct hprof_writer *writer_to(int fd)
{
    return hprof_writer_new(fd, (struct hprof_writer_options){0});
}

static void put_random_subrecord(struct hprof_writer *writer, size_t length, uint64_t seed)
{
    hprof_put_subrecord(writer, HPROF_PRIMITIVE_ARRAY, length);
    for (size_t i = 0; i < length; i++)
        hprof_put(writer, 1, unit_random(&seed));
}

static void expect_random_subrecord(struct hprof_reader *reader, size_t length, uint64_t seed)
{
    ck_assert_uint_eq(hprof_get(reader, 1), HPROF_PRIMITIVE_ARRAY);
    size_t wrong = 0;
    for (size_t i = 0; i < length; i++)
        wrong += hprof_get(reader, 1) != (uint8_t)unit_random(&seed);
    ck_assert_uint_eq(wrong, 0);
}

static void expect_record(struct hprof_reader *reader, enum hprof_tag expected, uint32_t length)
{
    unsigned tag = 0;
    ck_assert(hprof_get_record(reader, &tag));
    ck_assert_uint_eq(tag, expected);
    ck_assert_uint_eq(hprof_left(reader), length);
}

static void expect_end_of_input(struct hprof_reader *reader)
{
    ck_assert(!hprof_get_record(reader, &(unsigned){0}));
    ck_assert_int_eq(hprof_reader_status(reader), HPROF_OK);
    hprof_reader_free(reader);
}

static struct hprof_reader *read_back(struct hprof_writer *writer, int fd)
{
    ck_assert_int_eq(hprof_writer_finish(writer), 0);
    lseek(fd, 0, SEEK_SET);
    return hprof_reader_new(fd);
}

START_TEST(the_bytes_are_big_endian)
{
    static const char expected[] = "JAVA PROFILE 1.0.2\0\0\0\0\x08\0\0\0\0\0\0\x01\x02"
                                   "\x06\0\0\0\0\0\0\0\x0e\x12\x34\x3f\x80\0\0\xc0\0\0\0\0\0\0\0";
    int fd = memfd_create("hprof", 0);
    struct hprof_writer *writer = hprof_writer_new(fd, (struct hprof_writer_options){.time_ms = 0x102});
    hprof_put_record(writer, HPROF_ALLOC_SITES, 14);
    hprof_put(writer, 2, 0x1234);
    hprof_put_float(writer, 1);
    hprof_put_double(writer, -2);
    ck_assert_int_eq(hprof_writer_finish(writer), 0);
    char bytes[sizeof expected];
    ck_assert_int_eq(pread(fd, bytes, sizeof bytes, 0), sizeof expected - 1);
    ck_assert_mem_eq(bytes, expected, sizeof expected - 1);
}

START_TEST(segments_split_between_subrecords_and_are_never_empty)
{
    static const size_t lengths[] = {200, 49, 49, 0, 98, 100, 9};
    static const uint32_t segments[] = {201, 100, 100, 101, 10};
    int fd = memfd_create("hprof", 0);
    struct hprof_writer *writer = hprof_writer_new(fd, (struct hprof_writer_options){.segment_limit = 100});
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
        put_random_subrecord(writer, lengths[i], i);
    hprof_put_record(writer, HPROF_END, 0);

    struct hprof_reader *reader = read_back(writer, fd);
    for (size_t i = 0, segment = 0; i < sizeof lengths / sizeof *lengths; i++) {
        if (hprof_left(reader) == 0)
            expect_record(reader, HPROF_SEGMENT, segments[segment++]);
        expect_random_subrecord(reader, lengths[i], i);
    }
    expect_record(reader, HPROF_END, 0);
    expect_end_of_input(reader);
}

START_TEST(more_than_a_buffer_goes_through_a_nonblocking_pipe)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    if (fork() == 0) {
        close(ends[0]);
        fcntl(ends[1], F_SETFL, O_NONBLOCK);
        struct hprof_writer *writer = hprof_writer_new(ends[1], (struct hprof_writer_options){.gzip = _i});
        put_random_subrecord(writer, LARGE, 1);
        _exit(hprof_writer_finish(writer));
    }
    close(ends[1]);
    struct hprof_reader *reader = hprof_reader_new(ends[0]);
    expect_record(reader, HPROF_SEGMENT, LARGE + 1);
    expect_random_subrecord(reader, LARGE, 1);
    expect_end_of_input(reader);
    int status = -1;
    wait(&status);
    ck_assert_int_eq(status, 0);
}

START_TEST(the_first_error_sticks)
{
    int fd = open("/dev/full", O_WRONLY);
    struct hprof_writer *writer = writer_to(fd);
    put_random_subrecord(writer, LARGE, 1);
    ck_assert_int_eq(dup2(memfd_create("room", 0), fd), fd);
    put_random_subrecord(writer, LARGE, 2);
    hprof_put_record(writer, HPROF_UTF8, 1);
    ck_assert_int_eq(hprof_writer_finish(writer), ENOSPC);
    ck_assert_int_eq(lseek(fd, 0, SEEK_END), 0);
}

START_TEST(a_closed_socket_is_an_error_and_no_signal)
{
    int ends[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    close(ends[0]);
    ck_assert_int_eq(hprof_writer_finish(writer_to(ends[1])), EPIPE);
}

START_TEST(a_wrong_length_is_an_error)
{
    int fd = memfd_create("hprof", 0);
    struct hprof_writer *writer = writer_to(fd);
    hprof_put_record(writer, HPROF_UTF8, 4);
    hprof_put_id(writer, 1);
    ck_assert_int_eq(hprof_writer_finish(writer), EINVAL);
    writer = writer_to(fd);
    hprof_put_subrecord(writer, HPROF_PRIMITIVE_ARRAY, UINT32_MAX);
    ck_assert_int_eq(hprof_writer_finish(writer), EOVERFLOW);
}

START_TEST(no_read_passes_the_end_of_its_record)
{
    int fd = memfd_create("hprof", 0);
    struct hprof_writer *writer = writer_to(fd);
    hprof_put_record(writer, HPROF_UTF8, 4);
    hprof_put(writer, 4, 7);
    hprof_put_record(writer, HPROF_END, 0);
    struct hprof_reader *reader = read_back(writer, fd);
    expect_record(reader, HPROF_UTF8, 4);
    ck_assert_uint_eq(hprof_get_id(reader), 0);
    ck_assert(!hprof_get_record(reader, &(unsigned){0}));
    ck_assert_int_eq(hprof_reader_status(reader), HPROF_DAMAGED);
    hprof_reader_free(reader);
}

START_TEST(arrays_get_their_jvm_names)
{
    char name[32];
    ck_assert_int_eq(hprof_class_name(name, "a.B$C"), HPROF_NO_TYPE);
    ck_assert_str_eq(name, "a.B$C");
    ck_assert_int_eq(hprof_class_name(name, "long[]"), HPROF_LONG);
    ck_assert_str_eq(name, "[J");
    ck_assert_int_eq(hprof_class_name(name, "byte[][]"), HPROF_OBJECT);
    ck_assert_str_eq(name, "[[B");
    ck_assert_int_eq(hprof_class_name(name, "integer[]"), HPROF_OBJECT);
    ck_assert_str_eq(name, "[Linteger;");
}

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, the_bytes_are_big_endian);
    tcase_add_test(tests, segments_split_between_subrecords_and_are_never_empty);
    tcase_add_loop_test(tests, more_than_a_buffer_goes_through_a_nonblocking_pipe, 0, 2);
    tcase_add_test(tests, the_first_error_sticks);
    tcase_add_test(tests, a_closed_socket_is_an_error_and_no_signal);
    tcase_add_test(tests, a_wrong_length_is_an_error);
    tcase_add_test(tests, no_read_passes_the_end_of_its_record);
    tcase_add_test(tests, arrays_get_their_jvm_names);
}
