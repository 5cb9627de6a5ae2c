#ifndef TESTS_SUPPORT_PROFILES_H
#define TESTS_SUPPORT_PROFILES_H

#include "tests/support/run.h"

#define FIXTURES SOURCE_DIR "/tests/support/profiles"
#define HOST_METRICS " -c " FIXTURES "/host.yaml "
#define DEVICE_METRICS " -c " FIXTURES "/device.yaml "

/* As words of a shell line. */
#define HOSTILE_NAMES                                                                              \
    "'</script><script>document.title=\"broken\"</script>' =1+1 'say \"hi\", twice' "              \
    "\"$(printf 'two\\nlines')\" \"$(printf '\\033[31mred\\377')\" '<img src=x>&amp;'"

#define assert_lacks(haystack, needle)                                                             \
    cr_assert(!strstr(haystack, needle), "\"%s\" is in:\n%.4000s", needle, haystack)

#define assert_field(csv, scope, id, name, field, expected)                                        \
    cr_assert_str_eq(text("%s", csv_field(csv, scope, id, NULL, name, field)), expected)

/* The line must exit with `status`, and say `words` on standard error. */
#define assert_refused(line, expected_status, words)                                               \
    do {                                                                                           \
        struct outcome refused_ = run("%s", line);                                                 \
        cr_assert_eq(refused_.status, expected_status, "%s: status %d: %s", line, refused_.status, \
                     refused_.err);                                                                \
        assert_contains(refused_.err, words);                                                      \
    } while (0)

#endif
