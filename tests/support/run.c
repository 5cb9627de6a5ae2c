#include "tests/support/run.h"

#include "lib/support/arena.h"
#include "lib/support/buffer.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIELD_LIMIT = 32 };

static struct arena memory;
static char folder[] = "/tmp/pmux-test-XXXXXX";
static pid_t folder_owner;

#define FORMAT(result, format)                                                                     \
    do {                                                                                           \
        va_list arguments;                                                                         \
        char *made;                                                                                \
        va_start(arguments, format);                                                               \
        cr_assert(vasprintf(&made, format, arguments) >= 0);                                       \
        va_end(arguments);                                                                         \
        (result) = arena_strdup(&memory, made);                                                    \
        free(made);                                                                                \
    } while (0)

const char *text(const char *format, ...)
{
    const char *result;

    FORMAT(result, format);
    return result;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static void remove_scratch(void)
{
    if (folder_owner == getpid())
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

const char *scratch(void)
{
    if (!folder_owner) {
        cr_assert(mkdtemp(folder) && chmod(folder, 0777) == 0);
        folder_owner = getpid();
        atexit(remove_scratch);
    }
    return folder;
}

const char *read_file(const char *path)
{
    struct buffer content = {0};
    struct pmux_error error;
    const char *result;

    if (path[0] != '/')
        path = text("%s/%s", scratch(), path);
    cr_assert(buffer_read_file(&content, path, 1u << 30, &error) == 0, "%s", error.message);
    result = arena_strndup(&memory, content.data, content.length);
    buffer_free(&content);
    return result;
}

const char *write_file(const char *name, const char *content)
{
    char *path = arena_printf(&memory, "%s/%s", scratch(), name);
    FILE *file;

    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0755);
    }
    file = fopen(path, "w");
    cr_assert(file && fputs(content, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
    return path;
}

struct outcome run(const char *format, ...)
{
    const char *line;
    int status;

    FORMAT(line, format);
    /* BXFI_MAP would make a nested Criterion program take itself for a worker. */
    status = system(text("cd %s && unset BXFI_MAP && export XDG_DATA_HOME=$PWD/.data "
                         "PATH='" BUILD_DIR "/bin:" BUILD_DIR "/tests/bin':$PATH && "
                         "(\n%s\n) </dev/null >.out 2>.err",
                         scratch(), line));
    return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            read_file(".out"), read_file(".err")};
}

const char *run_ok(const char *format, ...)
{
    struct outcome outcome;
    const char *line;

    FORMAT(line, format);
    outcome = run("%s", line);
    cr_assert(outcome.status == 0, "%s\nexited %d:\n%.4000s", line, outcome.status, outcome.err);
    return outcome.out;
}

static void skip_outside_ci(const char *reason)
{
    cr_assert(!getenv("CI"), "required in CI: %s", reason);
    cr_skip_test("%s", reason);
}

const char *test_data(const char *name)
{
    const char *root = getenv("PMUX_TEST_DATA");

    if (!root || !*root)
        skip_outside_ci("PMUX_TEST_DATA is not set");
    return text("%s/data/%s", root, name);
}

void need_program(const char *name)
{
    if (run("command -v '%s'", name).status)
        skip_outside_ci(text("%s is not installed", name));
}

/* Splits the line at *at into `line`, and returns the number of fields. */
static size_t split_line(const char **at, struct buffer *line, const char *fields[FIELD_LIMIT])
{
    size_t starts[FIELD_LIMIT] = {0}, count = 1;
    bool quoted = false;

    line->length = 0;
    for (; **at && (quoted || **at != '\n'); ++*at) {
        if (**at == '"' && quoted && (*at)[1] == '"') {
            buffer_putc(line, *(*at)++);
        } else if (**at == '"') {
            quoted = !quoted;
        } else if (**at == ',' && !quoted && count < FIELD_LIMIT) {
            buffer_putc(line, '\0');
            starts[count++] = line->length;
        } else {
            buffer_putc(line, **at);
        }
    }
    *at += **at == '\n';
    for (size_t i = 0; i < count; i++)
        fields[i] = buffer_text(line) + starts[i];
    return count;
}

/* Counts the lines that fit; with `field`, stops at the first and gives that field. */
static size_t search(const char *csv, const char *const keys[4], const char *field,
                     const char **found)
{
    const char *at = strstr(csv, "scope,id,device,kind,name,value,unit,status");
    const char *fields[FIELD_LIMIT];
    struct buffer line = {0};
    size_t width, wanted = 0, count = 0;

    cr_assert(at, "no CSV header in:\n%.2000s", csv);
    width = split_line(&at, &line, fields);
    while (field && wanted < width && strcmp(fields[wanted], field) != 0)
        wanted++;
    cr_assert(wanted < width, "no column %s", field);
    while (*at && !(field && count)) {
        if (split_line(&at, &line, fields) != width ||
            (keys[0] && strcmp(fields[0], keys[0]) != 0) ||
            (keys[1] && strcmp(fields[1], keys[1]) != 0) ||
            (keys[2] && strcmp(fields[2], keys[2]) != 0) ||
            (keys[3] && !name_equal(fields[4], keys[3])))
            continue;
        count++;
        if (field)
            *found = arena_strdup(&memory, fields[wanted]);
    }
    buffer_free(&line);
    return count;
}

const char *csv_field(const char *csv, const char *scope, const char *id, const char *device,
                      const char *name, const char *field)
{
    const char *found = NULL;

    search(csv, (const char *[]){scope, id, device, name}, field, &found);
    return found;
}

size_t csv_count(const char *csv, const char *scope, const char *id, const char *device,
                 const char *name)
{
    return search(csv, (const char *[]){scope, id, device, name}, NULL, NULL);
}

double csv_value(const char *csv, const char *scope, const char *id, const char *device,
                 const char *name)
{
    const char *field = csv_field(csv, scope, id, device, name, "value");
    double value = 0;

    cr_assert(field && number_parse(field, &value), "no value for %s %s %s in:\n%.4000s",
              or_empty(scope), or_empty(id), or_empty(name), csv);
    return value;
}
