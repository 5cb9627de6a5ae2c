#include "lib/support/escape.h"

#include <string.h>

size_t utf8_length(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;

    if (at[0] < 0x80)
        return 1;
    if (at[0] < 0xc2 || at[0] > 0xf4)
        return 0;
    for (size_t i = 1; i < length; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    /* Overlong forms, surrogates, and what lies past U+10FFFF. */
    if ((at[0] == 0xe0 && at[1] < 0xa0) || (at[0] == 0xed && at[1] > 0x9f) ||
        (at[0] == 0xf0 && at[1] < 0x90) || (at[0] == 0xf4 && at[1] > 0x8f))
        return 0;
    return length;
}

/* C0, DEL and C1: terminals act on all three. */
static bool is_control(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;

    return at[0] < 0x20 || at[0] == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0);
}

void escape_json(struct buffer *out, const char *text)
{
    const char *plain = text;

    if (!text) {
        buffer_puts(out, "null");
        return;
    }
    buffer_putc(out, '"');
    while (*text) {
        size_t length = utf8_length(text);

        if (length && !is_control(text) && *text != '"' && *text != '\\' && *text != '<') {
            text += length;
            continue;
        }
        buffer_add(out, plain, (size_t)(text - plain));
        if (*text == '"' || *text == '\\')
            buffer_printf(out, "\\%c", *text);
        else
            buffer_printf(out, "\\u%04x", length ? (unsigned char)text[length - 1] : 0xfffdu);
        plain = text += length ? length : 1;
    }
    buffer_add(out, plain, (size_t)(text - plain));
    buffer_putc(out, '"');
}

/* Copies one character, or spells its first byte, and adds the columns used to *width. */
static const char *add_visibly(struct buffer *out, const char *text, size_t *width)
{
    size_t length = utf8_length(text);

    if (!length || is_control(text)) {
        buffer_printf(out, "\\x%02x", (unsigned char)*text);
        *width += 4;
        return text + 1;
    }
    buffer_add(out, text, length);
    *width += 1;
    return text + length;
}

void escape_csv(struct buffer *out, const char *text)
{
    size_t width = 0;
    bool quoted;

    if (!text || !*text)
        return;
    quoted = strpbrk(text, ",;\"\t\r\n") != NULL;
    if (quoted)
        buffer_putc(out, '"');
    if (strchr("=+-@\t\r", *text))
        buffer_putc(out, '\'');
    while (*text) {
        if (*text == '"')
            buffer_putc(out, '"');
        if (*text == '\t' || *text == '\r' || *text == '\n')
            buffer_putc(out, *text++);
        else
            text = add_visibly(out, text, &width);
    }
    if (quoted)
        buffer_putc(out, '"');
}

size_t escape_terminal(struct buffer *out, const char *text)
{
    size_t width = 0;

    while (text && *text)
        text = add_visibly(out, text, &width);
    return width;
}
