#include "wire/quantity.h"

#include <string.h>

#define DIGITS "0123456789"
#define BLANKS " \t"
#define DAY_MS UINT64_C(86400000)

enum {
    MONTH_DAYS = 28 /* the fewest */
};

const struct wire_unit wire_size_units[] = {
    {"t", UINT64_C(1) << 40, "t ti tb tib "}, {"g", 1 << 30, "g gi gb gib "}, {"m", 1 << 20, "m mi mb mib "},
    {"k", 1 << 10, "k ki kb kib "},           {"", 1, " b byte bytes "},      {0},
};

const struct wire_unit wire_time_units[] = {
    {"w", 7 * DAY_MS, "w week weeks "},
    {"d", DAY_MS, "d day days "},
    {"h", 3600000, "h hr hrs hour hours "},
    {"min", 60000, "m min mins minute minutes "},
    {"s", 1000, "s sec secs second seconds "},
    {"ms", 1, "ms msec millisecond milliseconds "},
    {0},
};

/* Returns what follows the digits, or NULL when there are none or they overflow. */
static const char *read_digits(const char *text, uint64_t *value)
{
    const char *at = text;
    for (*value = 0; *at >= '0' && *at <= '9'; at++) {
        if (__builtin_mul_overflow(*value, 10, value) || __builtin_add_overflow(*value, *at - '0', value))
            return NULL;
    }
    return at > text ? at : NULL;
}

bool wire_parse_count(const char *text, uint64_t most, uint64_t *count)
{
    uint64_t value = 0;
    const char *rest = read_digits(text, &value);
    if (!rest || *rest || value > most)
        return false;
    *count = value;
    return true;
}

/* Why the number that starts the text is another one in half of the world, or NULL. */
static const char *number_doubt(const char *text)
{
    size_t whole = strspn(text, DIGITS);
    size_t after = whole > 0 && text[whole] ? strspn(text + whole + 1, DIGITS) : 0;
    if (text[whole] == ',' && after > 0)
        return "; a comma is ambiguous, so write 1.5 for a fraction and 1500 for thousands";
    if (text[whole] == '.' && after == 3 && whole <= 3 && *text != '0')
        return "; a point before three digits is ambiguous, so leave it out for thousands, or add a 0 for a fraction";
    return NULL;
}

/* Moves `*text` past the letters of a unit. NULL when they spell none. */
static const struct wire_unit *read_unit(const char **text, const struct wire_unit *units)
{
    char name[16];
    size_t length = 0;
    for (; (**text | ' ') >= 'a' && (**text | ' ') <= 'z' && length < sizeof name; ++*text)
        name[length++] = (char)(**text | ' ');
    for (; units->name; units++) {
        for (const char *word = units->spellings; *word; word += strcspn(word, " ") + 1) {
            if (strcspn(word, " ") == length && memcmp(word, name, length) == 0)
                return units;
        }
    }
    return NULL;
}

/* Moves `*text` past a number and its unit, and returns that unit, or NULL. The value is rounded to the least unit. */
static const struct wire_unit *read_amount(const char **text, const struct wire_unit *units, uint64_t *value)
{
    uint64_t whole = 0;
    const char *at = **text == '.' ? *text : read_digits(*text, &whole);
    if (!at || number_doubt(*text))
        return NULL;
    size_t decimals = *at == '.' ? strspn(++at, DIGITS) : 0;
    if (decimals == 0 && at[-1] == '.')
        return NULL;
    double fraction = 0;
    for (size_t i = decimals; i > 0; i--)
        fraction = (fraction + (at[i - 1] - '0')) / 10;
    *text = at + decimals + strspn(at + decimals, BLANKS);
    const struct wire_unit *unit = read_unit(text, units);
    if (!unit || (unit->worth == 1 && fraction > 0))
        return NULL;
    uint64_t part = (uint64_t)(2 * fraction * (double)unit->worth + 1) / 2;
    if (__builtin_mul_overflow(whole, unit->worth, value) || __builtin_add_overflow(*value, part, value))
        return NULL;
    return *value == 0 && fraction > 0 ? NULL : unit; /* to many settings, 0 means something else than little */
}

bool wire_parse_size(const char *text, uint64_t most, uint64_t *bytes)
{
    uint64_t value = 0;
    if (!read_amount(&text, wire_size_units, &value) || *text || value > most)
        return false;
    *bytes = value;
    return true;
}

/* To systemd and nginx 6M is six months, and to Go and Prometheus 6m is six minutes. */
static bool could_be_months(const char *text, uint64_t most)
{
    uint64_t count = 0;
    read_digits(text, &count);
    return strcmp(text + strspn(text, DIGITS "." BLANKS), "M") == 0 && strpbrk(text, "123456789") &&
           count <= most / (MONTH_DAYS * DAY_MS);
}

bool wire_parse_time(const char *text, uint64_t most, uint64_t *ms)
{
    if (wire_parse_count(text, 0, ms))
        return true;
    if (could_be_months(text, most))
        return false;
    uint64_t sum = 0, last_worth = UINT64_MAX;
    do {
        uint64_t value = 0;
        const struct wire_unit *unit = read_amount(&text, wire_time_units, &value);
        if (!unit || unit->worth >= last_worth || value > most - sum)
            return false;
        sum += value;
        last_worth = unit->worth;
        text += strspn(text, BLANKS);
    } while (*text);
    *ms = sum;
    return true;
}

const char *wire_size_doubt(const char *text)
{
    const char *doubt = number_doubt(text);
    return doubt ? doubt : "";
}

const char *wire_time_doubt(const char *text, uint64_t most)
{
    return could_be_months(text, most) ? "; M is ambiguous, so write min for minutes, or give months in days, as 180d"
                                       : wire_size_doubt(text);
}
