#include "wire/pool_name.h"

#include "wire/pool_words.h"

#include <string.h>

#define DIGITS "0123456789"
#define JOINERS "-_.#$"

enum {
    WORDS_MAX = 48,
    OTHER_MAX = 24, /* bytes; a longer word that ends in no known one is a token */
    ROLE_MAX = 48,
};

enum kind {
    NUMBER, /* or any other id, or the star that stands for one */
    OTHER,  /* billing, alice */
    ROLE,   /* BillingWorker: only its end is known */
    KNOWN,  /* worker, SendThread */
};

struct word {
    const char *start, *stem_end, *end; /* from `stem_end` on it is a number, as in Worker12 */
    enum kind kind;
    bool joined; /* to the word before it, as by a dash */
};

struct name {
    const char *text;
    struct word words[WORDS_MAX];
    size_t count;
};

/* The part of a name that is kept. */
struct span {
    size_t first, end; /* words */
    size_t own;        /* words before this one may be the program's own */
    size_t numbers;
    const char *stop;
};

static bool is_between(char c, char first, char last)
{
    return c >= first && c <= last;
}

static bool is_in_number(char c)
{
    return is_between(c, '0', '9') || c == '*';
}

static bool is_in_word(char c)
{
    return is_in_number(c) || is_between(c, 'a', 'z') || is_between(c, 'A', 'Z') || (unsigned char)c >= 0x80;
}

static bool is_all(const char *start, const char *end, const char *allowed)
{
    return start + strspn(start, allowed) >= end;
}

/* `choices` has a space before and after each. */
static bool is_one_of(const struct word *word, const char *choices)
{
    size_t length = (size_t)(word->stem_end - word->start);
    for (const char *at = choices; word->kind == KNOWN && at[1]; at = strchr(at + 1, ' ')) {
        if (strncmp(at + 1, word->start, length) == 0 && at[1 + length] == ' ')
            return true;
    }
    return false;
}

/* Judges NIOWorkerThread by NIO, Worker and Thread. */
static enum kind kind_of_stem(const char *start, const char *end)
{
    bool all_known = true, known = false, has_digit = false;
    for (const char *part = start, *at = start + 1; at <= end; at++) {
        has_digit |= is_in_number(at[-1]);
        if (at < end && !(is_between(*at, 'A', 'Z') && (!is_between(at[-1], 'A', 'Z') || is_between(at[1], 'a', 'z'))))
            continue;
        known = pool_words_have(part, (size_t)(at - part));
        if (!known && has_digit)
            return NUMBER;
        all_known &= known;
        has_digit = false;
        part = at;
    }
    return all_known ? KNOWN : end - start > (known ? ROLE_MAX : OTHER_MAX) ? NUMBER : known ? ROLE : OTHER;
}

static void classify(struct word *word, bool after_number)
{
    size_t length = (size_t)(word->end - word->start);
    word->stem_end = word->end;
    word->kind = KNOWN;
    if (!is_in_number(*word->start) && pool_words_have(word->start, length))
        return;
    while (word->stem_end > word->start && is_in_number(word->stem_end[-1]))
        word->stem_end--;
    bool hex = length >= 4 && is_all(word->start, word->end, DIGITS "abcdefABCDEF") &&
               (after_number || length >= 8 || word->stem_end < word->end);
    word->kind = hex || word->stem_end == word->start ? NUMBER : kind_of_stem(word->start, word->stem_end);
    if (word->kind == NUMBER)
        word->stem_end = word->start;
}

/* Takes the words that end within a pool's name's length. */
static void split(struct name *name, const char *text)
{
    name->text = text;
    name->count = 0;
    for (const char *at = text; name->count < WORDS_MAX; name->count++) {
        struct word *word = &name->words[name->count];
        while (*at && !is_in_word(*at))
            at++;
        word->start = at;
        if (strncmp(at, "I/O", 3) == 0 && !is_in_word(at[3]))
            at += 3;
        while (is_in_word(*at))
            at++;
        word->end = at;
        if (at == word->start || at - text >= POOL_NAME_SIZE)
            return;
        word->joined = name->count > 0 && is_all(word[-1].end, word->start, JOINERS);
        classify(word, word->joined && word[-1].kind == NUMBER);
    }
}

static bool is_masked(const struct name *name, struct span span, size_t i)
{
    return name->words[i].kind == NUMBER || (name->words[i].kind != KNOWN && i >= span.own);
}

/* A pool's name ends before a word that is not known, after its number, or before a bracket that it does not close. */
static struct span span_from(const struct name *name, size_t first, size_t own)
{
    struct span span = {first, first, own, 0, name->words[first].start}, closed = span;
    for (size_t depth = 0; span.end < name->count;) {
        const struct word *word = &name->words[span.end];
        bool masked = is_masked(name, span, span.end);
        if (!is_all(span.stop, word->start, span.numbers > 0 ? JOINERS : JOINERS " :([") ||
            (masked && word->kind != NUMBER && (span.numbers > 0 || !word->joined)))
            break;
        for (; span.stop < word->start; span.stop++)
            depth += *span.stop == '(' || *span.stop == '[';
        for (span.stop = word->end; depth > 0 && (*span.stop == ')' || *span.stop == ']'); span.stop++)
            depth--;
        span.numbers += masked || word->stem_end < word->end;
        span.end++;
        if (depth == 0)
            closed = span;
    }
    return closed;
}

/* The end of the words that are joined to word `i`. */
static const char *end_of_joined(const struct name *name, size_t i)
{
    while (i + 1 < name->count && name->words[i + 1].joined)
        i++;
    return name->words[i].end;
}

/* Whether the text from word `i` to `end` is part of an e-mail address, a parameter or a URL's scheme. */
static bool is_in_value(const struct name *name, size_t i, const char *end)
{
    const char *start = name->words[i].start;
    return *end == '@' || *end == '=' || strncmp(end, "://", 3) == 0 ||
           (start > name->text && (start[-1] == '@' || start[-1] == '='));
}

/* Whatever stands before the name of one of the usual pools is no part of it. */
static bool find_usual_pool(const struct name *name, struct span *span)
{
    for (size_t i = 0; i + 1 < name->count; i++) {
        const struct word *word = &name->words[i];
        bool of_executors = i + 2 < name->count && is_one_of(word, " pool ") && is_one_of(word + 2, " thread ");
        if (!word[1].joined ||
            !(of_executors || is_one_of(word, " http https ajp qtp grpc ForkJoinPool nioEventLoopGroup ")))
            continue;
        size_t first = i;
        while (name->words[first].joined && name->words[first - 1].kind == KNOWN)
            first--;
        *span = span_from(name, first, 0);
        if (span->numbers > 0)
            return true;
    }
    return false;
}

static bool follows_dash(const struct name *name, size_t i)
{
    return i < name->count && name->words[i].joined && !is_all(name->words[i - 1].end, name->words[i].start, ".");
}

/* The program's own words count only at the very start, joined to a known one: billing-export-worker-3. */
static bool find_own_pool(const struct name *name, struct span *span)
{
    const struct word *words = name->words;
    size_t own = 0;
    while (own < name->count && words[own].kind == OTHER && (own == 0 || follows_dash(name, own)))
        own++;
    size_t role = own;
    while (own > 0 && follows_dash(name, role) && words[role].kind == NUMBER)
        role++;
    if ((role > 0 && !follows_dash(name, role)) || words[role].kind < ROLE)
        return false;
    *span = span_from(name, 0, role + 1);
    return true;
}

/* Or by themselves, or with a number: batcher, billing-3. */
static bool is_plain_name(const struct name *name)
{
    if (name->words[0].kind != OTHER || (name->count > 1 && !follows_dash(name, 1)))
        return false;
    return !*end_of_joined(name, 0) || (name->count > 1 && name->words[1].kind == NUMBER);
}

static struct span find_pool(const struct name *name)
{
    struct span span, numbered = {0}, bare = {0};
    bool at_start =
        name->count > 0 && name->words[0].start == name->text && !is_in_value(name, 0, end_of_joined(name, 0));
    if (find_usual_pool(name, &span) || (at_start && find_own_pool(name, &span)))
        return span;
    for (size_t i = 0; i < name->count; i++) {
        if (name->words[i].kind != KNOWN || is_in_value(name, i, name->words[i].end))
            continue;
        span = span_from(name, i, 0);
        if (span.numbers > 0)
            numbered = span; /* the last, since what is private came first */
        else if (!bare.stop && (i == 0 || name->words[i].start[-1] != '/'))
            bare = span;
        i = span.end - 1;
    }
    return numbered.stop ? numbered : at_start && is_plain_name(name) ? span_from(name, 0, 1) : bare;
}

/* Of two numbers the first tells pools apart, if it is a port or too small for an id. */
static bool names_pool(const struct word *word)
{
    return word->joined && is_all(word->start, word->end, DIGITS) &&
           word->end - word->start <= (is_one_of(word - 1, " nio nio2 apr bio http https ajp pool ") ? 5 : 2);
}

void pool_name_of(const char *thread, char pool[POOL_NAME_SIZE])
{
    struct name name;
    split(&name, thread);
    struct span span = find_pool(&name);
    if (!span.stop) {
        stpcpy(pool, *thread ? "*" : "");
        return;
    }
    const char *copied = name.words[span.first].start;
    for (size_t i = span.first, numbers = 0; i < span.end; i++) {
        const struct word *word = &name.words[i];
        const char *number = is_masked(&name, span, i) ? word->start : word->stem_end;
        if (number == word->end || (numbers++ == 0 && span.numbers == 2 && names_pool(word)))
            continue;
        pool = mempcpy(pool, copied, (size_t)(number - copied));
        *pool++ = '*';
        copied = word->end;
    }
    *(char *)mempcpy(pool, copied, (size_t)(span.stop - copied)) = '\0';
}

void pool_name_widen(char pool[POOL_NAME_SIZE])
{
    for (char *at = pool; (at = strpbrk(at, "-_ #")); at++) {
        size_t digits = strspn(at + 1, "0123456789");
        if (digits > 0 && digits < 3 && strchr("-_ ", at[1 + digits])) {
            at[1] = '*';
            memmove(at + 2, at + 1 + digits, strlen(at + 1 + digits) + 1);
        }
    }
}
