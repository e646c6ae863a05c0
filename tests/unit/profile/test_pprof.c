#include "profile/formats/collapsed.h"
#include "profile/formats/pprof.h"
#include "profile/formats/pprof_rows.h"
#include "profile/model/totals.h"
#include "profile/pprof.pb-c.h"
#include "profile/util/memory.h"
#include "tests/unit/random_profile.h"
#include "tests/unit/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

/* Takes the descriptor. */
static char *contents_of(int fd, bool gzipped, size_t *size)
{
    ck_assert_int_eq(lseek(fd, 0, SEEK_SET), 0);
    gzFile file = gzdopen(fd, "rb");
    char *bytes = memory_new(16, 1 << 20);
    *size = gzfread(bytes, 1, (16 << 20) - 1, file);
    ck_assert_int_eq(gzdirect(file), !gzipped);
    ck_assert_int_eq(gzclose(file), Z_OK);
    return bytes;
}

/* Also checks a collector's limits. */
static Pprof__Profile *round_trip(const struct profile *profile, struct pprof_options options)
{
    int fd = memfd_create("pprof", 0);
    ck_assert_int_eq(pprof_write(profile, fd, options), 0);
    size_t size = 0;
    char *bytes = contents_of(fd, true, &size);
    Pprof__Profile *read = pprof__profile__unpack(NULL, size, (uint8_t *)bytes);
    free(bytes);
    if (!options.for_collector)
        return read;
    ck_assert_uint_le(size, 2 << 20);
    ck_assert_int_eq(read->duration_ns > 0, options.before != NULL); /* or Parca takes it for a delta */
    ck_assert_uint_le(read->n_samples, 16000);
    for (size_t i = 0; i < read->n_samples; i++)
        ck_assert(read->samples[i]->n_locations >= 1 && read->samples[i]->n_locations <= 1000);
    return read;
}

static int64_t total(const Pprof__Profile *read, enum pprof_value value)
{
    int64_t sum = 0;
    for (size_t i = 0; i < read->n_samples; i++)
        sum += read->samples[i]->values[value];
    return sum;
}

static const char *name_at(const Pprof__Profile *read, size_t sample, size_t depth)
{
    const Pprof__Location *location = read->locations[read->samples[sample]->locations[depth] - 1];
    return read->strings[read->functions[location->lines[0]->function - 1]->name];
}

static int64_t value_at(const Pprof__Profile *read, const char *name, enum pprof_value value)
{
    int64_t sum = 0;
    for (size_t i = 0; i < read->n_samples; i++)
        sum += strcmp(name_at(read, i, 0), name) == 0 ? read->samples[i]->values[value] : 0;
    return sum;
}

static uint32_t text(struct profile *profile, const char *string)
{
    return symtab_add_string(&profile->symtab, string, strlen(string));
}

static uint32_t frame(struct profile *profile, const char *method, int32_t line)
{
    return symtab_add_frame(&profile->symtab,
                            (struct symtab_frame){text(profile, "A"), text(profile, method), .line = line});
}

/* Two objects, of `bytes` in all. */
static void allocate(struct profile *profile, struct symtab_stack stack, uint64_t bytes, bool live)
{
    struct heap_sample sample = {.number = profile->samples.count, .size = bytes / 2, .weight = 2, .live_weight = 2};
    sample.origin = profile_add_origin(profile, symtab_add_stack(&profile->symtab, stack), text(profile, "byte[]"));
    profile_count(profile, &sample);
    if (live)
        heap_samples_push(&profile->samples, &sample);
    profile->facts.collections = 1;
    profile->facts.examined_below = (int64_t)profile->samples.count;
}

static void allocate_in(struct profile *profile, const char *method, uint64_t bytes, bool live)
{
    uint32_t only = frame(profile, method, 1);
    allocate(profile, (struct symtab_stack){.frames = &only, .depth = 1}, bytes, live);
}

static void expect_totals(const Pprof__Profile *read, const struct profile *profile, double rounding)
{
    struct totals summary = totals_of(profile);
    const double expected[] = {summary.allocated.objects, summary.allocated.bytes, summary.live.objects,
                               summary.live.bytes};
    for (int i = 0; i < PPROF_VALUES; i++)
        ck_assert_double_eq_tol((double)total(read, i), expected[i], rounding);
}

START_TEST(random_profiles_keep_their_totals)
{
    uint64_t seed = (uint64_t)_i;
    struct profile *profile = random_profile(&seed, 10 * (uint32_t)_i, 100 * (uint32_t)_i);
    Pprof__Profile *read = round_trip(profile, (struct pprof_options){0});
    expect_totals(read, profile, 0.51 * profile->origin_keys.count);
    pprof__profile__free_unpacked(read, NULL);
    read = round_trip(profile, (struct pprof_options){.before = profile});
    ck_assert_uint_eq(read->n_samples, 0);
    pprof__profile__free_unpacked(read, NULL);
    profile_free(profile);
}
END_TEST

START_TEST(only_for_a_collector_the_smallest_stacks_are_folded_and_the_totals_stay)
{
    static const struct {
        uint32_t stacks, depth, name_length;
        int64_t folded_least, folded_most;
    } cases[] = {
        {15999, 1, 8, 0, 0},         {16000, 1, 8, 2, 2},         {50000, 3, 8, 34002, 34002},
        {8000, 2, 1000, 5950, 6150}, {4000, 1500, 8, 2800, 3100},
    };
    struct profile *profile = profile_new();
    uint32_t frames[1500];
    for (uint32_t i = 0; i < cases[_i].depth; i++)
        frames[i] = frame(profile, "outer", (int32_t)i);
    for (uint32_t i = 0; i < cases[_i].stacks; i++) {
        char *method = memory_format("%0*u", (int)cases[_i].name_length, i);
        frames[0] = frame(profile, method, 1);
        allocate(profile, (struct symtab_stack){.frames = frames, .depth = cases[_i].depth}, 1000000 + 2 * i, false);
        free(method);
    }
    allocate_in(profile, "small but live", 16, true);
    profile->facts.time_ms = 1000;
    Pprof__Profile *read = round_trip(profile, (struct pprof_options){0});
    ck_assert_uint_eq(read->n_samples, cases[_i].stacks + 1);
    ck_assert_uint_eq(read->samples[1]->n_locations, cases[_i].depth);
    expect_totals(read, profile, 0.1);
    pprof__profile__free_unpacked(read, NULL);
    read = round_trip(profile, (struct pprof_options){.for_collector = true});
    expect_totals(read, profile, 0.1);
    int64_t whole = (int64_t)read->n_samples - (value_at(read, PPROF_FOLDED, PPROF_ALLOC_SPACE) > 0);
    int64_t folded = cases[_i].stacks + 1 - whole;
    ck_assert(folded >= cases[_i].folded_least && folded <= cases[_i].folded_most);
    ck_assert_int_eq(value_at(read, PPROF_FOLDED, PPROF_ALLOC_SPACE), folded * (1000000 + folded - 1));
    ck_assert_int_eq(value_at(read, "A.small but live", PPROF_INUSE_SPACE), 16);
    if (cases[_i].depth > 1000)
        ck_assert_str_eq(name_at(read, 1, 999), PPROF_CUT);
    pprof__profile__free_unpacked(read, NULL);
    profile_free(profile);
}
END_TEST

START_TEST(a_difference_matches_stacks_by_content_through_pruning_and_resets)
{
    bool reset = _i;
    struct profile *before = profile_new(), *after = profile_new();
    allocate_in(before, "pruned", 400, true);
    allocate_in(before, "grows", 1000, true);
    allocate_in(before, "shrinks", 5000, true);
    allocate_in(after, "shrinks", reset ? 100 : 5000, false);
    allocate_in(after, "new", 60, true);
    allocate_in(after, "grows", 3000, true);
    allocate(after, (struct symtab_stack){0}, 420, false);
    before->facts.time_ms = 1000;
    after->facts.time_ms = 3500;
    after->facts.totals_since_ms = reset ? 2000 : 0;
    Pprof__Profile *read = round_trip(after, (struct pprof_options){.before = before, .allocations = true});
    ck_assert_int_eq(read->duration_ns, 2500000000);
    ck_assert_str_eq(read->strings[read->default_measure], "alloc_space");
    ck_assert_int_eq(value_at(read, "A.grows", PPROF_INUSE_SPACE), 2000);
    ck_assert_int_eq(value_at(read, "A.shrinks", PPROF_INUSE_SPACE), -5000);
    ck_assert_int_eq(value_at(read, "A.pruned", PPROF_INUSE_SPACE), -400);
    ck_assert_int_eq(value_at(read, "A.pruned", PPROF_ALLOC_SPACE), 0);
    ck_assert_int_eq(value_at(read, "A.new", PPROF_ALLOC_SPACE), 60);
    ck_assert_int_eq(value_at(read, "A.grows", PPROF_ALLOC_SPACE), reset ? 3000 : 2000);
    ck_assert_int_eq(value_at(read, "A.shrinks", PPROF_ALLOC_SPACE), reset ? 100 : 0);
    ck_assert_int_eq(value_at(read, SITE_NO_STACK, PPROF_ALLOC_SPACE), reset ? 420 : 20);
    pprof__profile__free_unpacked(read, NULL);
    profile_free(before);
    profile_free(after);
}
END_TEST

static uint64_t address_at(const Pprof__Profile *read, const char *name)
{
    for (size_t i = 0; i < read->n_samples; i++) {
        if (strcmp(name_at(read, i, 0), name) == 0)
            return read->locations[read->samples[i]->locations[0] - 1]->address;
    }
    return 0;
}

/* Alloy's delta step knows a stack by its addresses. */
START_TEST(each_location_has_its_own_address_and_keeps_it)
{
    struct profile *first = profile_new(), *second = profile_new();
    for (int32_t i = 0; i < 400; i++) {
        uint32_t only = frame(first, i % 2 ? "odd" : "even", i / 2);
        allocate(first, (struct symtab_stack){.frames = &only, .depth = 1}, 1000, true);
    }
    allocate_in(first, "both", 10, true);
    allocate_in(second, "both", 10, true);
    Pprof__Profile *one = round_trip(first, (struct pprof_options){0});
    Pprof__Profile *other = round_trip(second, (struct pprof_options){0});
    ck_assert_uint_eq(one->n_locations, 401);
    for (size_t i = 0; i < one->n_locations; i++) {
        for (size_t j = 0; j < i; j++) {
            if (one->locations[i]->address == one->locations[j]->address)
                ck_abort_msg("two locations share an address");
        }
    }
    ck_assert_uint_ne(address_at(one, "A.both"), 0);
    ck_assert_uint_eq(address_at(one, "A.both"), address_at(other, "A.both"));
    pprof__profile__free_unpacked(one, NULL);
    pprof__profile__free_unpacked(other, NULL);
    profile_free(first);
    profile_free(second);
}
END_TEST

START_TEST(collapsed_lines_are_merged_and_no_name_breaks_one)
{
    struct profile *profile = profile_new();
    for (int32_t line = 1; line <= 2; line++) {
        const uint32_t frames[] = {frame(profile, "a;b c\nd\u2028e", line), frame(profile, "main", 1)};
        allocate(profile, (struct symtab_stack){frames, 2, true}, 100, line == 1);
    }
    allocate(profile, (struct symtab_stack){0}, 10, false);
    int fd = memfd_create("collapsed", 0);
    ck_assert_int_eq(collapsed_write(profile, fd, (struct collapsed_options){.allocations = _i, .gzip = _i}), 0);
    size_t size = 0;
    char *lines = contents_of(fd, _i, &size);
    ck_assert_str_eq(lines, _i ? "(outer_frames_cut);A.main;A.a_b_c?d?e;byte[] 200\n(no_stack);byte[] 10\n"
                               : "(outer_frames_cut);A.main;A.a_b_c?d?e;byte[] 100\n");
    free(lines);
    profile_free(profile);
}
END_TEST

START_TEST(a_full_disk_is_reported)
{
    struct profile *profile = profile_new();
    allocate_in(profile, "main", 100, true);
    int fd = open("/dev/full", O_WRONLY);
    ck_assert_int_eq(pprof_write(profile, fd, (struct pprof_options){0}), ENOSPC);
    ck_assert_int_eq(collapsed_write(profile, fd, (struct collapsed_options){0}), ENOSPC);
    ck_assert_int_eq(close(fd), 0);
    profile_free(profile);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, each_location_has_its_own_address_and_keeps_it);
    tcase_add_loop_test(tests, random_profiles_keep_their_totals, 0, 20);
    tcase_add_loop_test(tests, only_for_a_collector_the_smallest_stacks_are_folded_and_the_totals_stay, 0, 5);
    tcase_add_loop_test(tests, a_difference_matches_stacks_by_content_through_pruning_and_resets, 0, 2);
    tcase_add_loop_test(tests, collapsed_lines_are_merged_and_no_name_breaks_one, 0, 2);
    tcase_add_test(tests, a_full_disk_is_reported);
}
