/* A forked child and its guard, with no JVM: the child plays each part that HotSpot's code could make it play. */
#include "agent/fork/child.h"
#include "agent/fork/guard.h"
#include "tests/unit/unit.h"
#include "wire/encode.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 60 * 1000
};

static struct guard guard;
static struct headroom headroom;
static struct result *result;
static struct ledger *ledger;
static struct mappings_heap heap;
static const char *stop_reason;
static uint64_t deadline_ms = PATIENCE_MS;

static const char *why_stop(void *context)
{
    (void)context;
    return stop_reason;
}

static void set_up(void)
{
    result = result_new();
    ledger = ledger_new((struct ledger_setup){
        .track = 256, .dictionary_bytes = 1 << 20, .outbox_bytes = 1 << 20, .sender = {-1}, .sweeper = {-1}});
    headroom_open(&headroom, "/nowhere");
}

static enum guard_verdict run_child(void (*part)(void))
{
    ck_assert(guard_start(&guard, (struct guard_setup){.result = result,
                                                       .headroom = &headroom,
                                                       .stop = {why_stop, NULL},
                                                       .deadline_ms = deadline_ms,
                                                       .ledger = ledger,
                                                       .sweeper = {-1}}));
    pid_t child = child_fork(result, 1, &heap);
    if (child == 0) {
        part();
        _exit(0);
    }
    ck_assert_msg(wait(NULL) < 0 && errno == ECHILD, "an ordinary wait sees the child");
    guard_take_child(&guard, child, errno);
    guard_await(&guard, PATIENCE_MS);
    ck_assert_msg(kill(child, 0) < 0 && errno == ESRCH, "the child is still there");
    return guard.verdict;
}

static char path[] = "/tmp/fork-XXXXXX";
static int file;
static char *mapped;

static void act_as_after_a_fatal_error(void)
{
    *mapped = 'x';
    if (write(file, "banner", 6) < 0 && unlink(path) < 0 && open(path, O_WRONLY) < 0 && kill(getpid(), 0) < 0 &&
        execl("/bin/false", "false", NULL) < 0)
        result->state = RESULT_DONE;
}

START_TEST(the_child_can_change_nothing_outside_itself)
{
    file = mkstemp(path);
    ck_assert_int_eq(write(file, "-", 1), 1);
    mapped = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    ck_assert_int_eq(run_child(act_as_after_a_fatal_error), GUARD_DONE);
    ck_assert_int_eq(*mapped, '-');
    ck_assert_int_eq(lseek(file, 0, SEEK_END), 1);
    ck_assert_int_eq(unlink(path), 0);
}
END_TEST

static void pretend_success(int number)
{
    (void)number;
    result->state = RESULT_DONE;
    _exit(0);
}

static void crash(void)
{
    *(volatile char *)mapped = 1;
}

START_TEST(a_crash_runs_no_handler_of_the_parent)
{
    mapped = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, pretend_success);
    ck_assert_int_eq(run_child(crash), GUARD_FAILED);
    ck_assert_ptr_nonnull(strstr(guard.why, "signal 11"));
}
END_TEST

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

START_TEST(a_child_that_waits_for_a_lock_is_stuck)
{
    take_lock();
    ck_assert_int_eq(run_child(take_lock), GUARD_STUCK);
}
END_TEST

static void spin(void)
{
    while (result->state == RESULT_NONE)
        continue;
}

START_TEST(a_child_ends_at_its_deadline_or_when_it_is_not_wanted)
{
    deadline_ms = 300;
    ck_assert_int_eq(run_child(spin), GUARD_FAILED);
    ck_assert_ptr_nonnull(strstr(guard.why, "did not finish"));
    stop_reason = "enough";
    ck_assert_int_eq(run_child(spin), GUARD_FAILED);
    ck_assert_str_eq(guard.why, "enough");
}
END_TEST

static void leave_half_a_record(void)
{
    result_add(result, &(struct wire_record){WIRE_CENSUS_CLASS, .census_class = {wire_text_of("Order"), 1, 16}});
    result->length--;
    result->state = RESULT_DONE;
}

START_TEST(a_damaged_result_is_a_failure)
{
    ck_assert_int_eq(run_child(leave_half_a_record), GUARD_FAILED);
}
END_TEST

static void tell_mapped(void)
{
    result->end.bytes = heap.mapped;
    result->state = RESULT_DONE;
}

START_TEST(the_child_sees_what_was_left_out_of_the_fork)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    mapped = mmap(NULL, 4 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(madvise(mapped + page, page, MADV_DONTFORK), 0);
    heap = mappings_heap("", (uintptr_t)mapped, (uintptr_t)mapped + 4 * page);
    ck_assert_int_eq(run_child(tell_mapped), GUARD_DONE);
    ck_assert_uint_eq(heap.mapped, 4 * page);
    ck_assert_uint_eq(result->end.bytes, 3 * page);
}
END_TEST

START_TEST(the_largest_result_is_sent_whole_and_causes_no_replay)
{
    char name[WIRE_TEXT_MAX] = "";
    memset(name, 'a', sizeof name - 1);
    uint64_t added = 0, counts[WIRE_CENSUS_END + 1] = {0};
    while (result_add(result, &(struct wire_record){WIRE_CENSUS_CLASS, .census_class = {wire_text_of(name), added, 0}}))
        added++;
    struct wire_buffer batch = {0};
    ck_assert(ledger_take(ledger, &batch)); /* the first replay */
    for (bool sent = false; !sent;) {
        sent = result_send(result, ledger, 0);
        batch.length = 0;
        ck_assert(ledger_take(ledger, &batch));
        struct wire_record record;
        for (size_t at = 0, used = 0; at < batch.length; at += used, counts[record.type]++) {
            if (wire_decode(&(struct wire_decoder){0}, batch.bytes + at, batch.length - at, &record, &used) ||
                (record.type == WIRE_CENSUS_CLASS && record.census_class.objects != counts[record.type]))
                ck_abort_msg("a record is damaged or out of order");
        }
    }
    wire_buffer_release(&batch);
    ck_assert_uint_gt(added, 16000);
    ck_assert_uint_eq(counts[WIRE_CENSUS_CLASS], added);
    ck_assert(counts[WIRE_CENSUS_BEGIN] == 1 && counts[WIRE_CENSUS_END] == 1 && counts[WIRE_REPLAY_BEGIN] == 0);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, the_child_can_change_nothing_outside_itself);
    tcase_add_test(tests, a_crash_runs_no_handler_of_the_parent);
    tcase_add_test(tests, a_child_that_waits_for_a_lock_is_stuck);
    tcase_add_test(tests, a_child_ends_at_its_deadline_or_when_it_is_not_wanted);
    tcase_add_test(tests, a_damaged_result_is_a_failure);
    tcase_add_test(tests, the_child_sees_what_was_left_out_of_the_fork);
    tcase_add_test(tests, the_largest_result_is_sent_whole_and_causes_no_replay);
}
