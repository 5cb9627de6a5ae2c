/* Fills in the pages that writers embed. */
#ifndef LIB_RENDER_TEMPLATE_H
#define LIB_RENDER_TEMPLATE_H

#include <stdio.h>
#include <string.h>

/* Writes `text` with each {{mark}} in it replaced by the next of `parts`, which ends with NULL. */
static inline void template_write(FILE *stream, const char *text, const char *const *parts)
{
    for (const char *mark; *parts && (mark = strstr(text, "{{")); parts++) {
        fwrite(text, 1, (size_t)(mark - text), stream);
        fputs(*parts, stream);
        text = strchrnul(mark, '}');
        text += strspn(text, "}");
    }
    fputs(text, stream);
}

#endif
