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

static inline struct word next_word(char *at)
{
    struct word word = {at, 0, 0};

    while (*word.text == ' ' || *word.text == '\t')
        word.text++;
    while ((unsigned char)word.text[word.length] > ' ' || !strchr(BLANKS, word.text[word.length]))
        word.length++;
    word.width = (size_t)(word.text - at) + word.length;
    return word;
}

static inline char *end_of(struct word word)
{
    return word.text + word.length;
}

static inline bool parse_address(struct word word, uint64_t *address)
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

static inline bool is_padded_address(struct word word)
{
    uint64_t address;

    return word.width > ADDRESS_WIDTH && parse_address(word, &address);
}

#endif
