#include "lib/formats/input.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

int input_open(struct input *input, const char *path, struct pmux_error *error)
{
    errno = ENOMEM;
    *input = (struct input){.path = path, .file = gzopen(path, "rbe")};
    return input->file ? 0 : fail_errno(error, "%s", path);
}

static int check_stream(const struct input *input, struct pmux_error *error)
{
    int code;

    gzerror(input->file, &code);
    if (code == Z_ERRNO)
        return fail_errno(error, "%s", input->path);
    if (code == Z_MEM_ERROR)
        return fail_memory(error);
    if (code != Z_OK)
        return fail(error, -EINVAL, "%s: the gzip data is %s", input->path,
                    code == Z_BUF_ERROR ? "cut short" : "damaged");
    return 0;
}

bool input_is_cut(const struct input *input)
{
    int code;

    gzerror(input->file, &code);
    return code == Z_BUF_ERROR;
}

static int check_expansion(const struct input *input, struct pmux_error *error)
{
    if (input->offset <= INPUT_EXPANSION_ALLOWANCE || gzdirect(input->file))
        return 0;

    z_off_t packed = gzoffset(input->file);
    if (packed > 0 && input->offset / (uint64_t)packed <= INPUT_EXPANSION_LIMIT)
        return 0;
    return fail(error, -EFBIG, "%s: unpacks to over %d times its size; gunzip it if that is right",
                input->path, INPUT_EXPANSION_LIMIT);
}

bool starts_as_utf16(const char *text)
{
    return !strncmp(text, "\xff\xfe", 2) || !strncmp(text, "\xfe\xff", 2);
}

ssize_t input_read(struct input *input, char *buffer, size_t size, struct pmux_error *error)
{
    bool first = input->offset == 0;
    int length = gzread(input->file, buffer, size > INT_MAX ? INT_MAX : (unsigned)size);
    int rc = check_stream(input, error);

    if (rc < 0 || length <= 0)
        return rc;
    input->offset += (unsigned)length;
    if (first && length >= 2 && starts_as_utf16(buffer))
        return fail(error, -EINVAL,
                    "%s: the text is UTF-16, as PowerShell's > writes it; save it as UTF-8, or "
                    "convert it with iconv -f UTF-16 -t UTF-8",
                    input->path);
    if (first && length >= 3 && !memcmp(buffer, "\xef\xbb\xbf", 3)) {
        length -= 3;
        memmove(buffer, buffer + 3, (size_t)length);
    }
    rc = check_expansion(input, error);
    return rc < 0 ? rc : length;
}

void input_close(struct input *input)
{
    if (input->file)
        gzclose(input->file);
    input->file = NULL;
}

size_t input_head(const char *path, char *buffer, size_t size)
{
    struct pmux_error ignored;
    struct input input;
    struct stat status;

    buffer[0] = '\0';
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        input_open(&input, path, &ignored) < 0)
        return 0;

    /* What comes before any damage still tells the format, and reading will name the damage. */
    int got = gzread(input.file, buffer, (unsigned)size - 1);
    size_t length = got > 0 ? (size_t)got : 0;
    input_close(&input);
    buffer[length] = '\0';
    if (!strncmp(buffer, "\xef\xbb\xbf", 3)) {
        length -= 3;
        memmove(buffer, buffer + 3, length + 1);
    }
    return length;
}
