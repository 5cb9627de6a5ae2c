#include "lib/support/escape.h"

#include <stdint.h>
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

static uint32_t code_of(const char *text, size_t length)
{
    const unsigned char *at = (const unsigned char *)text;
    uint32_t code = length == 1 ? at[0] : at[0] & (0xffu >> (length + 1));

    for (size_t i = 1; i < length; i++)
        code = code << 6 | (at[i] & 0x3fu);
    return code;
}

/* Terminals act on C0, DEL and C1. The rest are Unicode's invisible format characters and its
 * separators of lines, which reorder text or make two names look alike. */
static bool is_control(const char *text, size_t length)
{
    static const struct {
        uint32_t first, last;
    } ranges[] = {{0x80, 0x9f},      {0xad, 0xad},       {0x61c, 0x61c},     {0x180e, 0x180e},
                  {0x200b, 0x200f},  {0x2028, 0x202e},   {0x2060, 0x206f},   {0xfeff, 0xfeff},
                  {0xfff9, 0xfffb},  {0x13430, 0x1343f}, {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a},
                  {0xe0000, 0xe007f}};
    uint32_t code;

    if (length == 1)
        return *text < 0x20 || *text == 0x7f;
    code = code_of(text, length);
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges && code >= ranges[i].first; i++)
        if (code <= ranges[i].last)
            return true;
    return false;
}

static void add_json_code(struct buffer *out, uint32_t code)
{
    if (code < 0x10000)
        buffer_printf(out, "\\u%04x", code);
    else
        buffer_printf(out, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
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

        if (length && !is_control(text, length) && *text != '"' && *text != '\\' && *text != '<') {
            text += length;
            continue;
        }
        buffer_add(out, plain, (size_t)(text - plain));
        if (*text == '"' || *text == '\\')
            buffer_printf(out, "\\%c", *text);
        else if (length)
            add_json_code(out, code_of(text, length));
        else
            buffer_printf(out, "\\\\x%02x", (unsigned char)*text);
        plain = text += length ? length : 1;
    }
    buffer_add(out, plain, (size_t)(text - plain));
    buffer_putc(out, '"');
}

/* Copies one character, or spells its first byte, and adds the columns used to *width. */
static const char *add_visibly(struct buffer *out, const char *text, size_t *width)
{
    size_t length = utf8_length(text);

    if (!length || is_control(text, length)) {
        buffer_printf(out, "\\x%02x", (unsigned char)*text);
        *width += 4;
        return text + 1;
    }
    buffer_add(out, text, length);
    *width += 1;
    return text + length;
}

/* One that already has apostrophes gets another, or it would become the same as one without. */
static bool is_formula(const char *text)
{
    text += strspn(text, "'");
    return *text && strchr("=+-@\t\r", *text);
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
    if (is_formula(text))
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

    while (text && *text) {
        size_t plain = 0;

        while (text[plain] >= ' ' && text[plain] <= '~')
            plain++;
        buffer_add(out, text, plain);
        width += plain;
        text += plain;
        if (*text)
            text = add_visibly(out, text, &width);
    }
    return width;
}
