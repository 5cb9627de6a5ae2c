/* The words of a line of perf script, with the spacing that tells its numbers apart. */
#ifndef PERF_SCRIPT_WORD_H
#define PERF_SCRIPT_WORD_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define BLANKS " \t"
#define DIGITS "0123456789"

enum { ADDRESS_WIDTH = 16 };

struct word {
    char *text;
    size_t length;
    size_t width; /* with the blanks before it */
};

static inline bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static inline char *skip_blanks(char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

static inline struct word next_word(char *at)
{
    char *start = skip_blanks(at), *end = start;

    while ((unsigned char)*end > ' ' || (*end && !is_blank(*end)))
        end++;
    return (struct word){start, (size_t)(end - start), (size_t)(end - at)};
}

static inline char *end_of(struct word word)
{
    return word.text + word.length;
}

/* Returns what follows the hexadecimal digits. */
static inline char *scan_address(char *at, uint64_t *address)
{
    static const unsigned char successors[256] = {['0'] = 1, 2,  3,          4,  5,  6,  7,  8,
                                                  9,         10, ['a'] = 11, 12, 13, 14, 15, 16};
    uint64_t value = 0;

    for (unsigned digit; (digit = successors[(unsigned char)*at]); at++)
        value = value << 4 | (digit - 1);
    *address = value;
    return at;
}

static inline bool parse_address(struct word word, uint64_t *address)
{
    return word.length && word.length <= ADDRESS_WIDTH &&
           scan_address(word.text, address) == end_of(word);
}

static inline bool is_padded_address(struct word word)
{
    uint64_t address;

    return word.width > ADDRESS_WIDTH && parse_address(word, &address);
}

#endif
