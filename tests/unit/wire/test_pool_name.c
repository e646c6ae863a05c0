/* What stays of a thread's name. */
#include "tests/unit/unit.h"
#include "wire/pool_name.h"
#include "wire/pool_words.h"

#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

static const char *const pools[][2] = {
    {"main", "main"},
    {"Reference Handler", "Reference Handler"},
    {"C2 CompilerThread0", "C2 CompilerThread*"},
    {"RMI TCP Connection(5)-10.0.0.1", "RMI TCP Connection(*)-*.*.*.*"},
    {"pool-112-thread-7", "pool-112-thread-*"},
    {"https-jsse-nio-8443-exec-1", "https-jsse-nio-8443-exec-*"},
    {"Catalina-utility-1", "Catalina-utility-*"},
    {"qtp1234567-45", "qtp*-*"},
    {"qtp1234567-45-acceptor-0@1a2b3c-ServerConnector@4d5e{HTTP/1.1}{0.0.0.0:8080}", "qtp*-*-acceptor-*"},
    {"nioEventLoopGroup-2-1", "nioEventLoopGroup-2-*"},
    {"reactor-http-nio-2", "reactor-http-nio-*"},
    {"New I/O worker #1", "New I/O worker #*"},
    {"vert.x-eventloop-thread-0", "vert.x-eventloop-thread-*"},
    {"kafka-producer-network-thread | producer-1", "kafka-producer-network-thread"},
    {"data-plane-kafka-request-handler-3", "data-plane-kafka-request-handler-*"},
    {"ActiveMQ Transport: tcp:///10.0.0.1:5000@61616", "ActiveMQ Transport: tcp"},
    {"ActiveMQ BrokerService[shop] Task-3", "ActiveMQ BrokerService"},
    {"ActiveMQ Journal Checkpoint Worker", "ActiveMQ Journal Checkpoint Worker"},
    {"NIOWorkerThread-3", "NIOWorkerThread-*"},
    {"SyncThread:0", "SyncThread:*"},
    {"main-SendThread(db.example.org:2181)", "main-SendThread"},
    {"grpc-default-executor-0", "grpc-default-executor-*"},
    {"ledger", "ledger"},
    {"ledger-3", "ledger-*"},
    {"acme-ledger-worker-3", "acme-ledger-worker-*"},
    {"LedgerWorker-1-thread-2", "LedgerWorker-1-thread-*"},
    {"Session Reaper [alice]", "Session Reaper"},
    {"worker-alice", "worker-*"},
    {"user-48213-worker-3", "user-*-worker-*"},
    {"Order48213Worker", "*"},
    {"GET /users/alice", "*"},
    {"alice.smith", "*"},
    {"", ""},
};

START_TEST(the_usual_pools_stay_recognisable)
{
    char pool[POOL_NAME_SIZE];
    pool_name_of(pools[_i][0], pool);
    ck_assert_str_eq(pool, pools[_i][1]);
}
END_TEST

static const char *const secrets[] = {
    "POST /pay?card=4111111111111111&mail=alice@example.org",
    "https://example.org/users/alice",
    "SELECT * FROM t WHERE name = 'alice'",
    "alice",
    "Alice Smith",
    "\xC3\x85lice",
    "alice.smith@example.org",
    "user=alice",
    "4111111111111111",
    "4111 1111 1111 1111",
    "41113",
    "cus_N4111ffrFeUf",
    "10.111.0.7",
    "2001:db8::4111",
    "3f2a4111-beef-4d2e-face-0123456789ab",
};

static void expect_pool(const char *thread, const char *start)
{
    static const char *const traces[] = {"lice", "mith", "111", "example", "pay", "SELECT", "db8", "beef", "ffr"};
    char pool[POOL_NAME_SIZE];
    pool_name_of(thread, pool);
    for (size_t i = 0; i < COUNT(traces); i++)
        ck_assert_msg(!strstr(pool, traces[i]), "'%s' became '%s'", thread, pool);
    ck_assert_msg(strstr(pool, start), "'%s' became '%s'", thread, pool);
}

START_TEST(nothing_private_stays_wherever_it_stands)
{
    static const char *const threads[][2] = {
        {"http-nio-8080-exec-12", "-exec-*"}, {"pool-1-thread-7", "-thread-*"}, {"qtp99-4", "qtp*"},
        {"ledger-worker-3", "worker-"},       {"Reference Handler", "Handler"}, {"main", "main"}};
    static const char *const around[][2] = {{" ", ""}, {":", ""}, {": ", ""},  {"[", "]"}, {" (", ")"},
                                            {"/", ""}, {"-", ""}, {" - ", ""}, {"_", ""}};
    char thread[POOL_NAME_SIZE];
    for (size_t t = 0; t < COUNT(threads); t++) {
        for (size_t a = 0; a < COUNT(around); a++) {
            snprintf(thread, sizeof thread, "%s%s%s%s", threads[t][0], around[a][0], secrets[_i], around[a][1]);
            expect_pool(thread, threads[t][1]);
            bool usual = t < 3, joined = strlen(around[a][0]) == 1 && strchr("-_", *around[a][0]);
            snprintf(thread, sizeof thread, "%s%s%s%s", secrets[_i], around[a][0], threads[t][0], around[a][1]);
            if (usual || !joined) /* alice-main is like ledger-main */
                expect_pool(thread, t < 4 ? threads[t][1] : "");
        }
    }
}
END_TEST

START_TEST(any_text_gives_a_name_that_is_no_longer_and_stays_as_it_is)
{
    static const char *const words[] = {"http",  "pool", "thread", "worker", "alice", "Bob7", "LedgerTask", "3",
                                        "48213", "beef", "qtp12",  "s3",     "I/O",   "*",    "\xC3\xA9",   "nio"};
    static const char *const gaps[] = {"-", "-", "-", "-", " ", ".", "_", ":", "(", ")", "/", "@", "=", ""};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char thread[2048], once[POOL_NAME_SIZE], twice[POOL_NAME_SIZE], *end = thread;
        for (uint64_t left = 1 + unit_random(&seed) % (round % 100 ? 7 : 150); left > 0; left--) {
            end = stpcpy(end, words[unit_random(&seed) % COUNT(words)]);
            end = stpcpy(end, left > 1 ? gaps[unit_random(&seed) % COUNT(gaps)] : "");
        }
        pool_name_of(thread, once);
        pool_name_of(once, twice);
        if (!*once || strlen(once) > strlen(thread) || strcmp(once, twice) != 0)
            ck_abort_msg("'%s' became '%s', and then '%s'", thread, once, twice);
    }
}
END_TEST

START_TEST(every_listed_word_is_found)
{
    for (size_t i = 0; i < pool_word_count; i++)
        ck_assert_msg(pool_words_have(pool_words[i], strlen(pool_words[i])), "%s is out of order", pool_words[i]);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_usual_pools_stay_recognisable, 0, COUNT(pools));
    tcase_add_loop_test(tests, nothing_private_stays_wherever_it_stands, 0, COUNT(secrets));
    tcase_add_test(tests, any_text_gives_a_name_that_is_no_longer_and_stays_as_it_is);
    tcase_add_test(tests, every_listed_word_is_found);
}
