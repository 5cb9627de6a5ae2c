#include "plugins/importers/perf_script/line.h"

#include "lib/formats/lines.h"

#include <string.h>

#define BLANKS " \t"
#define DIGITS "0123456789"

/* perf pads a period to 10 columns, a thread's id to fewer, and an address to 16. */
enum { PERIOD_WIDTH = 10, ADDRESS_WIDTH = 16, WORD_LIMIT = 24 };

struct word {
    char *text;
    size_t length;
    size_t width; /* with the blanks before it */
};

static struct word next_word(char *at)
{
    struct word word = {at, 0, 0};

    while (*word.text == ' ' || *word.text == '\t')
        word.text++;
    word.length = strcspn(word.text, BLANKS);
    word.width = (size_t)(word.text - at) + word.length;
    return word;
}

static char *end_of(struct word word)
{
    return word.text + word.length;
}

static bool ends_in_colon(struct word word)
{
    return word.length > 1 && word.text[word.length - 1] == ':';
}

static bool is_number(struct word word)
{
    return word.length && strspn(word.text, DIGITS) == word.length;
}

static bool parse_decimal(const char *text, size_t length, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < length; i++)
        if (text[i] < '0' || text[i] > '9' || __builtin_mul_overflow(*value, 10u, value) ||
            __builtin_add_overflow(*value, (unsigned)(text[i] - '0'), value))
            return false;
    return length > 0;
}

static bool parse_address(struct word word, uint64_t *address)
{
    *address = 0;
    for (size_t i = 0; i < word.length; i++) {
        unsigned digit = (unsigned)word.text[i] - '0', letter = (unsigned)word.text[i] - 'a';

        if (digit > 9 && letter > 5)
            return false;
        *address = *address << 4 | (digit <= 9 ? digit : letter + 10);
    }
    return word.length && word.length <= ADDRESS_WIDTH;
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

    if (!parse_id(word.text, first, &heading->pid))
        return false;
    heading->tid = heading->pid;
    return !slash || parse_id(slash + 1, word.length - first - 1, &heading->tid);
}

static bool parse_cpu(struct word word, uint32_t *cpu)
{
    return word.length > 2 && word.text[0] == '[' && word.text[word.length - 1] == ']' &&
           parse_id(word.text + 1, word.length - 2, cpu);
}

static bool parse_time(struct word word, uint64_t *time_ns)
{
    size_t whole = strspn(word.text, DIGITS), places = word.length - whole - 2;
    uint64_t seconds, fraction;

    if (!ends_in_colon(word) || (word.text[whole] != '.' && word.text[whole] != ',') ||
        places < 3 || places > 9 || !parse_decimal(word.text, whole, &seconds) ||
        !parse_decimal(word.text + whole + 1, places, &fraction))
        return false;
    while (places++ < 9)
        fraction *= 10;
    return !__builtin_mul_overflow(seconds, 1000000000u, time_ns) &&
           !__builtin_add_overflow(*time_ns, fraction, time_ns);
}

/* A command's name can hold blanks and digits, so these are read from the right. The fields `misc`
 * and `tod` can stand between the CPU and the time. */
static void parse_place(const struct word *words, size_t count, struct heading *heading)
{
    for (size_t i = count; i-- > 0 && !heading->has_cpu;)
        if ((heading->has_cpu = parse_cpu(words[i], &heading->cpu)))
            count = i;
    heading->has_thread = count && parse_thread(words[count - 1], heading);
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
    if (strncmp(first.text, "PERF_RECORD_", strlen("PERF_RECORD_")) == 0)
        return HEADING_SIDEBAND;
    if (ends_in_colon(first)) {
        cut_event(first, heading);
        return HEADING_SAMPLE;
    }
    if (!first.length ||
        (first.width >= ADDRESS_WIDTH && parse_address(first, &address) && !ends_in_colon(second)))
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

static enum heading_kind parse_untimed(const struct word *words, size_t count,
                                       struct heading *heading)
{
    for (size_t i = 1; i < count; i++) {
        struct word before = words[i - 1];
        struct heading place = {0};

        if (!ends_in_colon(words[i]))
            continue;
        parse_place(words, i - 1, &place);
        if (is_number(before) &&
            (before.width >= PERIOD_WIDTH || place.has_cpu || place.has_thread)) {
            *heading = place;
            heading->rest = before.text;
            heading->has_period = parse_decimal(before.text, before.length, &heading->period);
            if (!heading->has_period)
                return HEADING_DAMAGED;
        } else {
            parse_place(words, i, heading);
        }
        if (heading->has_period || heading->has_cpu || heading->has_thread) {
            cut_event(words[i], heading);
            return HEADING_SAMPLE;
        }
    }
    return HEADING_NONE;
}

enum heading_kind heading_parse(char *text, bool needs_time, struct heading *heading)
{
    struct word words[WORD_LIMIT];
    size_t count = 0;

    *heading = (struct heading){.event = ""};
    for (; count < WORD_LIMIT && (words[count] = next_word(text)).length; count++) {
        text = end_of(words[count]);
        if ((heading->has_time = parse_time(words[count], &heading->time_ns))) {
            parse_place(words, count, heading);
            return parse_after_time(text, heading);
        }
    }
    return needs_time ? HEADING_NONE : parse_untimed(words, count, heading);
}

/* A module can hold brackets of its own, as in "(/tmp/a.out (deleted))". */
static const char *cut_module(char *text, size_t *length)
{
    int depth = 0;

    if (!*length || text[*length - 1] != ')')
        return NULL;
    for (size_t i = *length; i-- > 0;) {
        depth += (text[i] == ')') - (text[i] == '(');
        if (depth)
            continue;
        if (i && text[i - 1] != ' ')
            return NULL;
        text[*length - 1] = text[i] = '\0';
        *length = i;
        return text + i + 1;
    }
    return NULL;
}

bool frame_parse(char *text, struct pmux_frame *frame)
{
    struct word word = next_word(text);
    uint64_t address;
    size_t length;
    char *offset;

    *frame = (struct pmux_frame){0};
    if (!parse_address(word, &frame->address))
        return false;
    /* The fields `addr` and `weight` come before the instruction's address. */
    while ((word = next_word(end_of(word))).width > ADDRESS_WIDTH && parse_address(word, &address))
        frame->address = address;
    text = trim(word.text);
    length = strlen(text);
    frame->module = cut_module(text, &length);
    text = trim(text);
    if ((offset = strrchr(text, '+')) && strncmp(offset, "+0x", 3) == 0)
        *offset = '\0';
    frame->function = *text ? text : NULL;
    return true;
}

bool is_source_line(const char *text)
{
    const char *colon = strrchr(text, ':');
    size_t length = strlen(text);

    return (colon && strspn(colon + 1, DIGITS)) || (length && text[length - 1] == ']');
}
