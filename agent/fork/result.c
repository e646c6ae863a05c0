#include "agent/fork/result.h"

#include "wire/encode.h"

#include <string.h>
#include <sys/mman.h>

struct result *result_new(void)
{
    void *memory =
        mmap(NULL, sizeof(struct result), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void result_free(struct result *result)
{
    if (result)
        munmap(result, sizeof *result);
}

void result_restart(struct result *result)
{
    result->state = RESULT_NONE;
    result->end = (struct wire_census_end){0};
    result->length = 0;
}

bool result_add(struct result *result, const struct wire_record *record)
{
    /* A buffer that is as large as its limit never grows. */
    struct wire_buffer buffer = {result->records, result->length, RESULT_BYTES_MAX, RESULT_BYTES_MAX, false};
    wire_encode(&buffer, NULL, record);
    result->length = buffer.length;
    return !buffer.overflowed;
}

void result_fail(struct result *result, const char *error)
{
    if (result->state == RESULT_FAILED)
        return;
    strncpy(result->error, error, sizeof result->error - 1);
    result->state = RESULT_FAILED;
}

bool result_next(struct result *result, size_t *position, struct wire_record *record)
{
    size_t used = 0;
    if (result->length > RESULT_BYTES_MAX || *position >= result->length ||
        wire_decode(&(struct wire_decoder){.lists = &result->lists}, result->records + *position,
                    result->length - *position, record, &used) != WIRE_DECODED ||
        record->type <= WIRE_CENSUS_BEGIN || record->type >= WIRE_CENSUS_END)
        return false;
    *position += used;
    return true;
}

bool result_is_sound(struct result *result)
{
    size_t position = 0;
    for (struct wire_record record; result_next(result, &position, &record);)
        continue;
    return position == result->length;
}

bool result_send(struct result *result, struct ledger *ledger, uint64_t connection)
{
    struct wire_record record = {WIRE_CENSUS_BEGIN, .census_begin = result->begin};
    result->begin_sent = result->begin_sent || ledger_answer(ledger, connection, &record);
    for (size_t next = result->sent; result->begin_sent && result_next(result, &next, &record); result->sent = next) {
        if (!ledger_answer(ledger, connection, &record))
            return false;
    }
    record = (struct wire_record){WIRE_CENSUS_END, .census_end = result->end};
    record.census_end.pauses = result->pauses.count;
    record.census_end.pause_us = result->pauses.longest_us;
    record.census_end.total_pause_us = result->pauses.total_us;
    result->end_sent = result->end_sent || (result->begin_sent && ledger_answer(ledger, connection, &record));
    return result->end_sent;
}
