#include "lib/support/name.h"

#include <string.h>

static inline char fold(char c)
{
    if (c > 'Z')
        return c;
    if (c >= 'A')
        return (char)(c - 'A' + 'a');
    return c == '-' || c == ' ' ? '_' : c;
}

bool name_equal(const char *a, const char *b)
{
    for (; *a && (*a == *b || fold(*a) == fold(*b)); a++)
        b++;
    return !*a && !*b;
}

size_t name_fold(char folded[NAME_LIMIT + 1], const char *name)
{
    size_t length = 0;

    for (; name[length] && length < NAME_LIMIT; length++)
        folded[length] = fold(name[length]);
    folded[length] = '\0';
    return length;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edits from a to b, of which swapping two neighbours is one. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][sizeof((struct suggestion *)0)->best];

    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
                             above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
    size_t wanted = strlen(suggestion->wanted), length = strlen(name), distance;
    size_t allowed = 1 + wanted / 4;

    if (length >= sizeof suggestion->best || length > wanted + allowed || wanted > length + allowed)
        return;
    distance = edit_distance(suggestion->wanted, wanted, name, length);
    if (distance <= allowed && (!suggestion->best[0] || distance < suggestion->distance)) {
        suggestion->distance = distance;
        memcpy(suggestion->best, name, length + 1);
    }
}
