#include "tests/unit/unit.h"

#include "daemon/base/container.h"
#include "daemon/http/target.h"
#include "daemon/state/registry.h"
#include "wire/encode.h"

#include <stdlib.h>
#include <string.h>

static const struct conf conf = {.state_dir = "/nonexistent"};
static struct registry registry = {.conf = &conf};

static struct jvm *arrive(uint64_t id, const char *name, pid_t pid, uid_t uid)
{
    struct wire_hello hello = {.id = id, .name = wire_text_of(name)};
    return registry_arrive(&registry, &hello, &(struct ucred){.pid = pid, .uid = uid});
}

static struct jvm *choose(const char *target)
{
    bool ambiguous = false;
    char *error = NULL;
    struct jvm *jvm = target_choose(&registry, (struct access){.all = true}, target, &ambiguous, &error);
    free(error);
    return jvm;
}

static void assert_refused(const char *target, bool as_ambiguous, const char *words)
{
    bool ambiguous = false;
    char *error = NULL;
    ck_assert_ptr_null(target_choose(&registry, (struct access){.all = true}, target, &ambiguous, &error));
    ck_assert(ambiguous == as_ambiguous);
    ck_assert_msg(strstr(error, words), "%s", error);
    free(error);
}

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

START_TEST(a_container_is_known_by_its_cgroup)
{
    static const char *const cases[][2] = {
        {"0::/system.slice/docker-" ID ".scope\n", ID},
        {"4:memory:/docker/" ID "\n0::/\n", ID},
        {"0::/kubepods.slice/kubepods-pod2c48913c_b29f_11e7_9350_020968147796.slice/cri-containerd-" ID ".scope\n", ID},
        {"0::/machine.slice/libpod-" ID ".scope/container\n", ID},
        {"0::/system.slice/shop.service\n", ""},
        {"0::/" ID "0\n", ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char id[CONTAINER_ID_SIZE];
        container_id_in(cases[i][0], id);
        ck_assert_str_eq(id, cases[i][1]);
    }
}
END_TEST

START_TEST(a_jvm_is_chosen_by_pid_name_simple_name_or_id)
{
    assert_refused(NULL, false, "no JVM has connected");
    struct jvm *shop = arrive(0xabc, "com.acme.Shop", 10, 1);
    ck_assert_ptr_eq(choose(NULL), shop);
    arrive(2, "Other", 11, 1);
    const char *targets[] = {"10", "com.acme.Shop", "Shop", "00000abc"};
    for (size_t i = 0; i < 4; i++)
        ck_assert_ptr_eq(choose(targets[i]), shop);
    assert_refused(NULL, true, "com.acme.Shop (pid 10, id 00000abc, running), Other (pid 11");
    assert_refused("hop", false, "Other (pid 11");
    registry_clear(&registry);
}
END_TEST

START_TEST(a_running_jvm_wins_and_then_the_last_to_end)
{
    struct jvm *first = arrive(1, "Shop", 10, 1);
    struct jvm *second = arrive(2, "Shop", 11, 1);
    assert_refused("Shop", true, "pid 11");
    registry_end(&registry, second, FACT_EXITED);
    ck_assert_ptr_eq(choose("Shop"), first);
    ck_assert_ptr_eq(choose(NULL), first);
    ck_assert_ptr_eq(choose("11"), second);
    registry_end(&registry, first, FACT_LOST);
    ck_assert_ptr_eq(choose("Shop"), first);
    assert_refused(NULL, true, "lost");
    registry_clear(&registry);
}
END_TEST

START_TEST(only_the_same_user_reconnects_under_an_id)
{
    struct jvm *jvm = arrive(1, "Shop", 10, 1);
    registry_end(&registry, jvm, FACT_LOST);
    ck_assert_str_eq(arrive(1, "Shop", 20, 2)->facts->id, "00000002");
    ck_assert_str_eq(jvm->facts->state, FACT_LOST);
    ck_assert_ptr_eq(arrive(1, "Shop", 10, 1), jvm);
    ck_assert_str_eq(jvm->facts->state, FACT_RUNNING);
    registry_clear(&registry);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, a_container_is_known_by_its_cgroup);
    tcase_add_test(tests, a_jvm_is_chosen_by_pid_name_simple_name_or_id);
    tcase_add_test(tests, a_running_jvm_wins_and_then_the_last_to_end);
    tcase_add_test(tests, only_the_same_user_reconnects_under_an_id);
}
