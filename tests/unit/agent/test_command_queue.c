/* The queue between the sender and the sweeper. */
#include "agent/sweeper/command_queue.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static struct command_queue queue = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool put(uint64_t id)
{
    return command_queue_put(&queue, 1, &(struct wire_command){.id = id});
}

/* 0 when the queue is empty. */
static uint64_t take(void)
{
    struct command_queue_entry entry;
    if (!command_queue_take(&queue, &entry))
        return 0;
    free(entry.numbers);
    return entry.command.id;
}

START_TEST(a_full_queue_refuses_a_command_and_keeps_the_others_in_order)
{
    for (uint64_t id = 1; id <= COMMAND_QUEUE_MAX; id++)
        ck_assert(put(id));
    ck_assert(!put(1000));
    ck_assert_uint_eq(take(), 1);
    ck_assert(put(COMMAND_QUEUE_MAX + 1));
    for (uint64_t id = 2; id <= COMMAND_QUEUE_MAX + 1; id++)
        ck_assert_uint_eq(take(), id);
    ck_assert_uint_eq(take(), 0);
}
END_TEST

START_TEST(a_command_s_numbers_outlive_the_buffer_that_they_were_read_into)
{
    uint64_t numbers[] = {3, 5};
    ck_assert(command_queue_put(&queue, 7, &(struct wire_command){.count = 2, .numbers = numbers}));
    numbers[0] = numbers[1] = 0;
    struct command_queue_entry entry;
    ck_assert(command_queue_take(&queue, &entry));
    ck_assert_uint_eq(entry.connection, 7);
    ck_assert_uint_eq(entry.command.numbers[0], 3);
    ck_assert_uint_eq(entry.command.numbers[1], 5);
    free(entry.numbers);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, a_full_queue_refuses_a_command_and_keeps_the_others_in_order);
    tcase_add_test(tests, a_command_s_numbers_outlive_the_buffer_that_they_were_read_into);
}
