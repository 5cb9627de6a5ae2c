#include "lib/support/window.h"

#include "lib/support/array.h"
#include "lib/support/number.h"

#include <string.h>

static const double SECONDS_LIMIT = 1e9;

/* Reads a time such as "1.5" or "200ms" that fills the text up to `end`. */
static bool parse_time(const char *text, const char *end, uint64_t *time_ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}};
    char *unit;
    double number = number_scan(text, &unit);

    if (text == end)
        return true;
    if (unit == text || !(number >= 0 && number <= SECONDS_LIMIT))
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strlen(units[i].name) == (size_t)(end - unit) &&
            strncmp(units[i].name, unit, (size_t)(end - unit)) == 0) {
            *time_ns = (uint64_t)(number * units[i].ns + 0.5);
            return true;
        }
    return false;
}

static bool looks_like_times(const char *text)
{
    return strchr(text, ':') && strpbrk(text, "0123456789") &&
           !text[strspn(text, "0123456789.,:- mus")];
}

int window_parse(struct window *window, const char *text, struct pmux_error *error)
{
    const char *colon = strchr(text, ':');

    *window = (struct window){.end_ns = UINT64_MAX};
    if (*text && !looks_like_times(text)) {
        window->range = text;
        return 0;
    }
    if (!colon || !parse_time(text, colon, &window->begin_ns) ||
        !parse_time(colon + 1, strchr(colon, 0), &window->end_ns))
        return fail(error, -EINVAL, "'%s' is neither seconds, as in 2.5:10, nor a range's name",
                    text);
    if (window->end_ns <= window->begin_ns)
        return fail(error, -EINVAL, "'%s' does not end after it begins", text);
    return 0;
}

bool window_names(const struct window *window, const char *range)
{
    size_t length = window->range ? strlen(window->range) : 0;

    if (!length)
        return false;
    if (window->range[length - 1] == '*')
        return strncmp(window->range, range, length - 1) == 0;
    return strcmp(window->range, range) == 0;
}
