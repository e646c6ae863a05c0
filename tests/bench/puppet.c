#include "tests/bench/puppet.h"

#include "wire/encode.h"
#include "wire/socket_path.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    DEPTH = 30,
    OWN_FRAMES = 12, /* the innermost; stacks share more of a frame the further out it is */
    STACKS_PER_FRAME = 4,
    FRAMES_PER_CLASS = 8,
    NAMES = 64, /* of methods, and of threads */
    INTERVAL = 512 << 10,
    BUFFER_LIMIT = 1 << 20,
    READ_SIZE = 4096,
};

/* String ids. Classes follow. */
enum {
    SIGNATURE = 1,
    SOURCE_FILE,
    FIRST_METHOD,
    FIRST_THREAD = FIRST_METHOD + NAMES,
    FIRST_CLASS = FIRST_THREAD + NAMES,
};

static uint64_t elapsed_ms(const struct puppet *puppet)
{
    return (uint64_t)time(NULL) * 1000 - puppet->start_ms;
}

static void flush(struct puppet *puppet)
{
    if (puppet->out.overflowed)
        errx(EXIT_FAILURE, "a record did not fit");
    for (size_t done = 0; done < puppet->out.length;) {
        ssize_t size = send(puppet->fd, puppet->out.bytes + done, puppet->out.length - done, MSG_NOSIGNAL);
        if (size < 0)
            err(EXIT_FAILURE, "can't write to the daemon");
        done += (size_t)size;
    }
    puppet->out.length = 0;
}

static void put(struct puppet *puppet, const struct wire_record *record)
{
    wire_encode(&puppet->out, &puppet->previous, record);
    if (puppet->out.length > WIRE_BODY_MAX)
        flush(puppet);
}

static void define_strings(struct puppet *puppet, uint64_t first, uint64_t count, const char *stem)
{
    for (uint64_t i = 0; i < count; i++) {
        char text[WIRE_TEXT_MAX];
        snprintf(text, sizeof text, "%s%" PRIu64, stem, i);
        put(puppet, &(struct wire_record){.type = WIRE_STRING, .string = {first + i, wire_text_of(text)}});
    }
}

/* Spreads neighbouring values over `range`, the same way every time. */
static uint64_t scatter(uint64_t value, uint64_t range)
{
    value = (value + 1) * 0x9E3779B97F4A7C15;
    return (((value ^ value >> 32) * 0x9E3779B97F4A7C15) >> 32) * range >> 32;
}

static uint64_t frame_count(const struct puppet *puppet)
{
    return puppet->stacks / STACKS_PER_FRAME + DEPTH;
}

static uint64_t class_count(const struct puppet *puppet)
{
    return frame_count(puppet) / FRAMES_PER_CLASS + 1;
}

static void define_program(struct puppet *puppet)
{
    define_strings(puppet, SIGNATURE, 1, "(Ljava/lang/String;I)Lcom/acme/Result");
    define_strings(puppet, SOURCE_FILE, 1, "Service.java");
    define_strings(puppet, FIRST_METHOD, NAMES, "handle");
    define_strings(puppet, FIRST_THREAD, NAMES, "worker-");
    define_strings(puppet, FIRST_CLASS, class_count(puppet), "com.acme.shop.orders.Service");
    for (uint64_t i = 0; i < frame_count(puppet); i++) {
        struct wire_frame frame = {i + 1,
                                   FIRST_CLASS + i / FRAMES_PER_CLASS,
                                   FIRST_METHOD + i % NAMES,
                                   SIGNATURE,
                                   SOURCE_FILE,
                                   (int32_t)(i % 900 + 1)};
        put(puppet, &(struct wire_record){.type = WIRE_FRAME, .frame = frame});
    }
    for (uint64_t i = 0; i < puppet->stacks; i++) {
        uint64_t frames[DEPTH];
        for (uint64_t level = 0; level < DEPTH; level++)
            frames[level] =
                1 + (level < OWN_FRAMES ? scatter((i >> level) * DEPTH + level, frame_count(puppet)) : level);
        put(puppet, &(struct wire_record){.type = WIRE_STACK, .stack = {i + 1, false, DEPTH, frames}});
    }
}

void puppet_greet(struct puppet *puppet, const char *dir)
{
    puppet->fd = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un address;
    if (puppet->fd < 0 || !wire_socket_address(&address, dir, WIRE_AGENT_SOCKET) ||
        connect(puppet->fd, (struct sockaddr *)&address, sizeof address) != 0)
        err(EXIT_FAILURE, "can't connect to the daemon in %s", dir);
    struct wire_hello hello = {.version = WIRE_VERSION,
                               .id = puppet->id,
                               .start_ms = puppet->start_ms,
                               .name = wire_text_of("Puppet"),
                               .java_version = wire_text_of("17")};
    put(puppet, &(struct wire_record){.type = WIRE_HELLO, .hello = hello});
    flush(puppet);
}

void puppet_replay(struct puppet *puppet)
{
    put(puppet, &(struct wire_record){.type = WIRE_REPLAY_BEGIN});
    define_program(puppet);
    put(puppet, &(struct wire_record){.type = WIRE_REPLAY_END, .replay_end.last_number = puppet->taken});
    flush(puppet);
}

void puppet_start(struct puppet *puppet, const char *dir, uint64_t stacks)
{
    *puppet = (struct puppet){.stacks = stacks,
                              .start_ms = (uint64_t)time(NULL) * 1000,
                              .seed = {1},
                              .out.limit = BUFFER_LIMIT,
                              .in.limit = BUFFER_LIMIT};
    if (getrandom(&puppet->id, sizeof puppet->id, 0) != sizeof puppet->id)
        err(EXIT_FAILURE, "can't draw an id");
    puppet_greet(puppet, dir);
    puppet_replay(puppet);
}

/* Survivors go round the stacks, so that each has its share. The others fall on any stack. */
static void put_sample(struct puppet *puppet, bool survives)
{
    uint64_t chance = (uint64_t)nrand48(puppet->seed);
    uint64_t stack = (survives ? puppet->kept++ * 7919 : chance) % puppet->stacks;
    uint64_t size = 16 + 8 * (chance % 128);
    float weight = (float)INTERVAL / (float)size;
    struct wire_sample sample = {.number = puppet->taken,
                                 .time_ms = elapsed_ms(puppet),
                                 .collections = puppet->collections,
                                 .stack = stack + 1,
                                 .class_name =
                                     FIRST_CLASS + scatter(stack * DEPTH, frame_count(puppet)) / FRAMES_PER_CLASS,
                                 .thread = FIRST_THREAD + puppet->taken % NAMES,
                                 .size = size,
                                 .length = -1,
                                 .weight = weight,
                                 .live_weight = weight};
    put(puppet, &(struct wire_record){.type = WIRE_SAMPLE, .sample = sample});
}

void puppet_allocate(struct puppet *puppet, uint64_t count, uint64_t survival)
{
    uint64_t dead[WIRE_BATCH_MAX];
    size_t deaths = 0;
    for (uint64_t i = 0; i < count; i++) {
        bool survives = ++puppet->taken % survival == 0;
        put_sample(puppet, survives);
        if (!survives)
            dead[deaths++] = puppet->taken;
    }
    uint64_t now = elapsed_ms(puppet);
    if (deaths > 0)
        put(puppet, &(struct wire_record){.type = WIRE_DEATHS, .deaths = {now, deaths, dead}});
    put(puppet,
        &(struct wire_record){.type = WIRE_EXAMINED, .examined = {puppet->taken + 1, ++puppet->collections, now}});
    flush(puppet);
}

static void reply(struct puppet *puppet, uint64_t id)
{
    struct wire_status status = {
        {[WIRE_TIME_MS] = elapsed_ms(puppet), [WIRE_SAMPLING] = 1, [WIRE_INTERVAL] = INTERVAL}};
    put(puppet, &(struct wire_record){.type = WIRE_STATUS, .status = status});
    put(puppet, &(struct wire_record){.type = WIRE_REPLY, .reply.id = id});
    flush(puppet);
}

void puppet_answer(struct puppet *puppet)
{
    struct wire_buffer *in = &puppet->in;
    uint8_t *room = wire_buffer_reserve(in, READ_SIZE);
    ssize_t size = room ? read(puppet->fd, room, READ_SIZE) : -1;
    if (size <= 0)
        errx(EXIT_FAILURE, "the daemon dropped a connection");
    in->length += (size_t)size;
    struct wire_record record;
    size_t used = 0;
    while (wire_decode(&(struct wire_decoder){0}, in->bytes, in->length, &record, &used) == WIRE_DECODED) {
        if (record.type == WIRE_COMMAND)
            reply(puppet, record.command.id);
        in->length -= used;
        memmove(in->bytes, in->bytes + used, in->length);
    }
}

void puppet_finish(struct puppet *puppet)
{
    put(puppet, &(struct wire_record){.type = WIRE_GOODBYE});
    flush(puppet);
    close(puppet->fd);
    wire_buffer_release(&puppet->out);
    wire_buffer_release(&puppet->in);
}
