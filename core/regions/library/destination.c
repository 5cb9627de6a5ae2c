#include "core/regions/library/destination.h"

#include "core/regions/library/process.h"
#include "lib/support/buffer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct loaded_format {
    struct output_format format;
    int failure;
    struct pmux_error failure_text;
};

static struct {
    struct loaded_format chosen, text;
    struct file_identity root;
    /* The file itself is held, since its folder would be a way out of the program's chroot. */
    int descriptor;
    struct file_identity file;
} destination;

/* "%p" is the process id, for programs that start several times with one environment. */
static bool expand_path(struct buffer *path, pid_t pid)
{
    const char *pattern = process.settings.values[SETTING_OUTPUT];

    if (*pattern != '/' && process.folder)
        buffer_printf(path, "%s/", process.folder);
    for (; *pattern; pattern++) {
        if (pattern[0] == '%' && pattern[1] == 'p') {
            buffer_printf(path, "%d", pid);
            pattern++;
        } else {
            buffer_putc(path, *pattern);
        }
    }
    return !path->failed;
}

static bool is_file_held(void)
{
    struct stat status;

    return descriptor_is(destination.descriptor, destination.file) &&
           fstat(destination.descriptor, &status) == 0 && status.st_nlink > 0;
}

static bool has_same_root(void)
{
    return identity_equal(path_identity("/"), destination.root);
}

/* Opening a pipe or a device would already be seen at its other end. */
static void hold_file(const char *path)
{
    struct stat status;
    int descriptor;

    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return;
    if ((descriptor = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) < 0)
        return;
    if (descriptor_is(destination.descriptor, destination.file) &&
        destination.descriptor != descriptor)
        close(destination.descriptor);
    destination.file = descriptor_identity(descriptor);
    if ((destination.descriptor = descriptor_move_aside(descriptor, NULL)) < 0)
        close(descriptor);
}

void destination_renew(void)
{
    struct buffer path = {0};

    if (!destination.chosen.format.name || destination.chosen.failure ||
        !process.settings.values[SETTING_OUTPUT] || is_file_held() || !has_same_root())
        return;
    if (expand_path(&path, process.owner))
        hold_file(buffer_text(&path));
    buffer_free(&path);
}

static void load(struct loaded_format *loaded, const char *format, const char *path)
{
    loaded->failure =
        output_load_format(process.session, format, path, &loaded->format, &loaded->failure_text);
}

void destination_prepare(void)
{
    const char *const *values = process.settings.values;

    if (process_is_silent())
        return;
    load(&destination.chosen, values[SETTING_FORMAT], values[SETTING_OUTPUT]);
    load(&destination.text, "text", NULL);
    destination.root = path_identity("/");
    destination_renew();
}

static int write_with(const struct loaded_format *loaded, struct output_options options,
                      report_maker *make, struct pmux_error *error)
{
    struct output output = {0};
    int rc;

    if (loaded->failure) {
        *error = loaded->failure_text;
        return loaded->failure;
    }
    rc = output_open_as(process.session, &loaded->format, &options, &output, error);
    if (rc == 0)
        rc = make(&output.writer, error);
    return output_close(&output, rc < 0 ? rc : 0, error);
}

static int write_to_stderr(const struct loaded_format *loaded, report_maker *make,
                           struct pmux_error *error)
{
    if (!process_has_stderr())
        return fail(error, -EBADF,
                    "the program has closed or replaced its standard error; set PMUX_OUTPUT");

    FILE *stream = process_open_stderr();

    if (!stream)
        return fail_errno(error, "cannot write the report");

    int rc = write_with(loaded, (struct output_options){.stream = stream}, make, error);
    process_close_stderr(stream);
    return rc;
}

static ssize_t write_held_bytes(void *cookie, const char *bytes, size_t size)
{
    off_t *length = cookie;
    ssize_t written = pwrite(destination.descriptor, bytes, size, *length);

    if (written < 0)
        return 0;
    *length += written;
    return written;
}

/* Through a stream that needs no further descriptor, since the program may have left none. */
static int write_to_held_file(report_maker *make, struct pmux_error *error)
{
    off_t length = 0;
    FILE *stream = fopencookie(&length, "w", (cookie_io_functions_t){.write = write_held_bytes});
    int rc;

    if (!stream)
        return fail_memory(error);
    rc = write_with(&destination.chosen, (struct output_options){.stream = stream}, make, error);
    fclose(stream);
    if (length && ftruncate(destination.descriptor, length) < 0 && rc == 0)
        return fail_errno(error, "cannot write the report");
    return rc;
}

/* As against a full disk, where the earlier file is better left whole. */
static bool is_out_of_reach(int rc)
{
    return rc == -EACCES || rc == -EPERM || rc == -ENOENT || rc == -EROFS || rc == -EMFILE ||
           rc == -ENFILE;
}

static int write_by_name(report_maker *make, struct pmux_error *error)
{
    struct buffer path = {0};
    int rc;

    if (expand_path(&path, getpid()))
        rc = write_with(&destination.chosen, (struct output_options){.path = buffer_text(&path)},
                        make, error);
    else
        rc = fail_memory(error);
    buffer_free(&path);
    return rc;
}

int destination_write(report_maker *make, struct pmux_error *error)
{
    int rc;

    if (process_is_silent())
        return 0;
    if (!process.settings.values[SETTING_OUTPUT])
        return write_to_stderr(&destination.chosen, make, error);
    if (!has_same_root() && is_file_held())
        return write_to_held_file(make, error);
    rc = write_by_name(make, error);
    if (is_out_of_reach(rc) && is_file_held())
        return write_to_held_file(make, error);
    if (rc == 0)
        destination_renew();
    return rc;
}

int destination_write_instead(report_maker *make, struct pmux_error *error)
{
    return write_to_stderr(&destination.text, make, error);
}
