#include "lib/demangle/demangle.h"

#include "lib/support/array.h"

#include <stdlib.h>
#include <string.h>

enum { RUST_HASH_DIGITS = 16, SYMBOL_LIMIT = 16 << 10, CXA_NO_MEMORY = -1 };

char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);
char *llvm_demangle(const char *symbol);

/* Rust's older mangling is C++'s, with "::h" and a hash at the end. Returns where that begins. */
static char *find_rust_hash(char *name)
{
    char *colon = strrchr(name, ':');

    if (!colon || colon == name || colon[1] != 'h' || strlen(colon + 2) != RUST_HASH_DIGITS ||
        strspn(colon + 2, "0123456789abcdef") != RUST_HASH_DIGITS)
        return NULL;
    return colon - 1;
}

/* The length of the escape at `text`, such as "$LT$" or "$u20$", or 0. */
static size_t read_rust_escape(const char *text, char *character)
{
    static const struct pmux_pair escapes[] = {{"$SP$", "@"}, {"$BP$", "*"}, {"$RF$", "&"},
                                               {"$LT$", "<"}, {"$GT$", ">"}, {"$LP$", "("},
                                               {"$RP$", ")"}, {"$C$", ","}};
    char *end;
    long code;

    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        if (strncmp(text, escapes[i].key, strlen(escapes[i].key)) == 0) {
            *character = escapes[i].value[0];
            return strlen(escapes[i].key);
        }
    if (strncmp(text, "$u", 2) != 0)
        return 0;
    code = strtol(text + 2, &end, 16);
    *character = (char)code;
    return *end == '$' && code >= ' ' && code <= '~' ? (size_t)(end + 1 - text) : 0;
}

static void unescape_rust(char *name)
{
    char *out = name, character;

    for (const char *in = name; *in;) {
        size_t length = read_rust_escape(in, &character);

        if (length) {
            *out++ = character;
            in += length;
        } else if (in[0] == '_' && in[1] == '$' && (out == name || out[-1] == ':')) {
            in++;
        } else if (in[0] == '.' && in[1] == '.') {
            *out++ = ':';
            *out++ = ':';
            in += 2;
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
}

/* The optimizer's copies of a Rust function end in ".llvm." and a number. */
static char *demangle_rust(const char *symbol, int *status)
{
    const char *suffix = strstr(symbol, ".llvm.");
    char *bare = strndup(symbol, suffix ? (size_t)(suffix - symbol) : SYMBOL_LIMIT);
    char *name = NULL, *hash;

    *status = bare ? 0 : CXA_NO_MEMORY;
    if (bare && bare[1] == 'Z')
        name = __cxa_demangle(bare, NULL, NULL, status);
#ifdef HAVE_LLVM_DEMANGLE
    if (bare && bare[1] == 'R')
        name = llvm_demangle(bare);
#endif
    if (name && bare[1] == 'Z' && (hash = find_rust_hash(name))) {
        *hash = '\0';
        unescape_rust(name);
    }
    free(bare);
    return name;
}

const char *demangle(struct arena *arena, const char *symbol)
{
    bool is_short = strlen(symbol) <= SYMBOL_LIMIT;
    const char *copy;
    char *name = NULL;
    int status = 0;

    if (is_short && (strncmp(symbol, "_R", 2) == 0 ||
                     (strncmp(symbol, "_ZN", 3) == 0 && strstr(symbol, "17h"))))
        name = demangle_rust(symbol, &status);
    else if (is_short && strncmp(symbol, "_Z", 2) == 0)
        name = __cxa_demangle(symbol, NULL, NULL, &status);
    copy = status == CXA_NO_MEMORY ? NULL : arena_strdup(arena, name ? name : symbol);
    free(name);
    return copy;
}
