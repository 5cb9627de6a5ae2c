#include "lib/render/kernel_name.h"

#include "lib/support/array.h"

#include <ctype.h>
#include <string.h>

enum { SCRATCH_SIZE = 1024, FEW_CHARACTERS = 48 };

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static size_t filler_length(const char *text)
{
    static const char *const fillers[] = {"::operator(", " const:", " const>", " const,"};

    for (size_t i = 0; i < COUNT_OF(fillers); i++)
        if (strncmp(text, fillers[i], strlen(fillers[i])) == 0)
            return strlen(fillers[i]) - 1;
    return 0;
}

static void copy_outside_brackets(char out[SCRATCH_SIZE], const char *name)
{
    size_t length = 0, depth = 0;

    for (const char *at = name; *at && length < SCRATCH_SIZE - 1; at++) {
        at += filler_length(at);
        if (*at == '(' || *at == '{')
            depth++;
        else if (depth)
            depth -= *at == ')' || *at == '}';
        else if (*at != ' ' || at[1] != '>')
            out[length++] = *at;
    }
    out[length] = '\0';
}

/* Removes each "::" that has lost a side, and if asked each word before the others. */
static void drop_qualifiers(char *name, bool namespaces)
{
    char *out = name;

    for (const char *at = name; *at; at++) {
        if (at[0] != ':' || at[1] != ':') {
            *out++ = *at;
            continue;
        }
        at++;
        if (!is_in_word(at[1]) || out == name || (!is_in_word(out[-1]) && out[-1] != '>'))
            continue;
        if (namespaces && out[-1] != '>') {
            while (out > name && is_in_word(out[-1]))
                out--;
        } else {
            *out++ = ':';
            *out++ = ':';
        }
    }
    *out = '\0';
}

struct kernel_name kernel_name_shorten(const char *demangled)
{
    struct kernel_name shown;
    char scratch[SCRATCH_SIZE];
    const char *name = scratch;
    size_t length;

    copy_outside_brackets(scratch, demangled + (strncmp(demangled, "void ", 5) == 0 ? 5 : 0));
    drop_qualifiers(scratch, false);
    if (strlen(scratch) > FEW_CHARACTERS)
        drop_qualifiers(scratch, true);
    if (!*scratch || !strpbrk(demangled, "(<"))
        name = demangled;
    length = strnlen(name, KERNEL_NAME_LIMIT);
    while (length && (name[length] & 0xc0) == 0x80)
        length--;
    memcpy(shown.text, name, length);
    strcpy(shown.text + length, name[length] ? "..." : "");
    return shown;
}
