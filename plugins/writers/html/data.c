#include "plugins/writers/html/data.h"

#include "lib/support/escape.h"
#include "lib/support/number.h"

#include <math.h>
#include <string.h>

/* Cuts a long text between two characters. */
static void add_cut(struct buffer *json, const char *text)
{
    char start[TEXT_LIMIT + sizeof "…"];
    size_t length = strnlen(text, TEXT_LIMIT + 1);

    if (length > TEXT_LIMIT) {
        for (length = TEXT_LIMIT; length && (text[length] & 0xc0) == 0x80;)
            length--;
        memcpy(mempcpy(start, text, length), "…", sizeof "…");
        text = start;
    }
    buffer_putc(json, ',');
    escape_json(json, text);
}

void data_add_text(struct buffer *out, const char *before, struct texts *texts, const char *text)
{
    size_t known = texts->numbers.entries.count;
    int number = -1;

    if (text && *text) {
        number = map_add_text(&texts->numbers, text);
        if (number < 0)
            texts->json.failed = true;
        else if ((size_t)number == known)
            add_cut(&texts->json, text);
    }
    data_add_u64(out, before, number < 0 ? 0 : (uint64_t)number + 1);
}

void data_add_u64(struct buffer *out, const char *before, uint64_t value)
{
    char text[NUMBER_SIZE];

    buffer_puts(out, before);
    buffer_add(out, text, number_print_u64(text, value));
}

void data_add_exact(struct buffer *out, const char *before, uint64_t value)
{
    bool quoted = value > (uint64_t)1 << 53;

    buffer_puts(out, before);
    data_add_u64(out, quoted ? "\"" : "", value);
    buffer_puts(out, quoted ? "\"" : "");
}

void data_add_number(struct buffer *out, const char *before, double value)
{
    char text[NUMBER_SIZE];

    buffer_puts(out, before);
    if (isfinite(value))
        buffer_add(out, text, number_print(text, value));
    else
        buffer_puts(out, "null");
}
