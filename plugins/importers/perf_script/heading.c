#include "plugins/importers/perf_script/line.h"

#include "plugins/importers/perf_script/word.h"

#define SIDEBAND "PERF_RECORD_"

/* perf pads a period to 10 columns, and a thread's id to 5 or 7. */
enum { PERIOD_WIDTH = 10, THREAD_WIDTH = 5, WORD_LIMIT = 24, SAFE_DIGITS = 19 };

static bool ends_in_colon(struct word word)
{
    return word.length > 1 && word.text[word.length - 1] == ':';
}

static bool is_number(struct word word)
{
    return word.length && strspn(word.text, DIGITS) == word.length;
}

static inline bool parse_decimal(const char *text, size_t length, uint64_t *value)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < length; i++) {
        unsigned digit = (unsigned)text[i] - '0';

        if (digit > 9 || (i >= SAFE_DIGITS && sum > (UINT64_MAX - digit) / 10))
            return false;
        sum = sum * 10 + digit;
    }
    *value = sum;
    return length > 0;
}

/* The kernel gives -1 for a task that is being torn down. */
static bool parse_id(const char *text, size_t length, uint32_t *id)
{
    uint64_t value = UINT32_MAX;

    if ((length != 2 || strncmp(text, "-1", 2) != 0) &&
        (!parse_decimal(text, length, &value) || value > UINT32_MAX))
        return false;
    *id = (uint32_t)value;
    return true;
}

static bool parse_thread(struct word word, struct heading *heading)
{
    const char *slash = memchr(word.text, '/', word.length);
    size_t first = slash ? (size_t)(slash - word.text) : word.length;
    uint32_t pid, tid;

    if (!parse_id(word.text, first, &pid) ||
        (slash && !parse_id(slash + 1, word.length - first - 1, &tid)))
        return false;
    heading->pid = pid;
    heading->tid = slash ? tid : pid;
    heading->has_pid = slash != NULL;
    return true;
}

static bool parse_cpu(struct word word, uint32_t *cpu)
{
    return word.length > 2 && word.text[0] == '[' && word.text[word.length - 1] == ']' &&
           parse_id(word.text + 1, word.length - 2, cpu);
}

static bool parse_time(struct word word, uint64_t *time_ns)
{
    if (!ends_in_colon(word))
        return false;

    size_t whole = 0;
    while (word.text[whole] >= '0' && word.text[whole] <= '9')
        whole++;

    size_t places = word.length - whole - 2;
    uint64_t seconds, fraction;
    if ((word.text[whole] != '.' && word.text[whole] != ',') || places < 3 || places > 9 ||
        !parse_decimal(word.text, whole, &seconds) ||
        !parse_decimal(word.text + whole + 1, places, &fraction))
        return false;
    while (places++ < 9)
        fraction *= 10;
    return !__builtin_mul_overflow(seconds, 1000000000u, time_ns) &&
           !__builtin_add_overflow(*time_ns, fraction, time_ns);
}

/* "U", "KM" and so on. */
static bool is_misc(struct word word)
{
    return word.length <= 3 && *word.text > '9' && strspn(word.text, "KUHGgMESp") == word.length;
}

/* "2024-01-31" or "12:00:00.000001". */
static bool is_time_of_day(struct word word)
{
    return word.length >= 8 && word.text[0] <= '9' &&
           strspn(word.text, DIGITS "-:.") == word.length && strspn(word.text, DIGITS) <= 4;
}

/* A command's name can hold blanks and digits, so these are read from the right. */
static void parse_place(const struct word *words, size_t count, struct heading *heading)
{
    size_t end = count;

    while (end > 1 && (is_misc(words[end - 1]) || is_time_of_day(words[end - 1])))
        end--;
    if (end && (heading->has_cpu = parse_cpu(words[end - 1], &heading->cpu)))
        end--;
    if (end && (heading->has_thread = parse_thread(words[end - 1], heading)))
        end--;
    if (end)
        heading->comm = span_between(words[0].text, end_of(words[end - 1]));
}

static void cut_event(struct word event, struct heading *heading)
{
    event.text[event.length - 1] = '\0';
    heading->event = event.text;
    heading->rest = end_of(event);
}

static enum heading_kind parse_after_time(char *at, struct heading *heading)
{
    struct word first = next_word(at), second = next_word(end_of(first));
    uint64_t address;

    heading->rest = first.text;
    if (*first.text == 'P' && strncmp(first.text, SIDEBAND, strlen(SIDEBAND)) == 0)
        return HEADING_SIDEBAND;
    if (ends_in_colon(first)) {
        cut_event(first, heading);
        return HEADING_SAMPLE;
    }
    if (!first.length ||
        (first.width >= ADDRESS_WIDTH && !ends_in_colon(second) && parse_address(first, &address)))
        return HEADING_SAMPLE;
    if (!(heading->has_period = parse_decimal(first.text, first.length, &heading->period)))
        return HEADING_DAMAGED;
    heading->rest = end_of(first);
    if (ends_in_colon(second))
        cut_event(second, heading);
    else if (second.length && !parse_address(second, &address))
        return HEADING_DAMAGED;
    return HEADING_SAMPLE;
}

/* Whether the last word is a period. A name that ends in a number, before a thread's id, looks like
 * a thread's id before a period; only perf's spacing, which editing loses, tells them apart. */
static bool ends_in_period(const struct word *words, size_t count, enum last_number choice,
                           struct heading *heading)
{
    struct heading before = {0};

    if (!count || !is_number(words[count - 1]))
        return false;
    parse_place(words, count - 1, &before);
    if (before.has_cpu || before.has_pid)
        return true;
    if (choice != LAST_NUMBER_UNKNOWN)
        return choice == LAST_NUMBER_PERIOD;
    if (words[count - 1].width >= PERIOD_WIDTH)
        return true;
    heading->is_ambiguous = before.has_thread;
    return before.has_thread && words[count - 1].width <= THREAD_WIDTH;
}

/* `words` are those before the event or the address. */
static enum heading_kind parse_untimed(const struct word *words, size_t count,
                                       enum last_number choice, struct heading *heading)
{
    heading->has_period = ends_in_period(words, count, choice, heading);
    parse_place(words, count - heading->has_period, heading);
    if (!heading->has_period ||
        parse_decimal(words[count - 1].text, words[count - 1].length, &heading->period))
        return HEADING_SAMPLE;
    heading->rest = words[count - 1].text;
    return HEADING_DAMAGED;
}

/* perf ends each field with a blank, or goes on with an address. */
static enum heading_kind parse_by_spacing(char *text, const struct word *words, size_t count,
                                          enum last_number choice, struct heading *heading)
{
    size_t end = 0;

    while (end < count && !is_padded_address(words[end]) && !ends_in_colon(words[end]))
        end++;

    bool has_event = end < count && ends_in_colon(words[end]);
    size_t used = end + has_event;
    heading->rest = used ? end_of(words[used - 1]) : text;
    if (used < count ? !is_padded_address(words[used]) : *heading->rest != ' ')
        return HEADING_NONE;

    enum heading_kind kind = parse_untimed(words, end, choice, heading);
    if (has_event && kind == HEADING_SAMPLE)
        cut_event(words[end], heading);
    return kind;
}

enum heading_kind heading_parse(char *text, struct heading_rules rules, struct heading *heading)
{
    const struct heading blank = {.event = ""};
    struct word words[WORD_LIMIT];
    char *at = text;
    size_t count = 0;

    *heading = blank;
    for (; count < WORD_LIMIT && (words[count] = next_word(at)).length; count++) {
        at = end_of(words[count]);
        if ((heading->has_time = parse_time(words[count], &heading->time_ns))) {
            parse_place(words, count, heading);
            return parse_after_time(at, heading);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (!strncmp(words[i].text, SIDEBAND, strlen(SIDEBAND))) {
            heading->rest = words[i].text;
            return HEADING_SIDEBAND;
        }
    for (size_t i = 1; i < count && rules.layout <= LAYOUT_EVENT; i++, *heading = blank) {
        if (!ends_in_colon(words[i]))
            continue;
        if (parse_untimed(words, i, rules.last_number, heading) == HEADING_DAMAGED)
            return HEADING_DAMAGED;
        if (heading->has_period || heading->has_cpu || heading->has_thread) {
            cut_event(words[i], heading);
            return HEADING_SAMPLE;
        }
    }
    if (rules.layout != LAYOUT_ANY || !count || *text == '\t')
        return HEADING_NONE;
    return parse_by_spacing(text, words, count, rules.last_number, heading);
}

enum layout heading_layout(const struct heading *heading)
{
    if (heading->has_time)
        return LAYOUT_TIME;
    if (heading->event[0] && (heading->has_period || heading->has_cpu || heading->has_thread))
        return LAYOUT_EVENT;
    return LAYOUT_ANY;
}
