#include "lib/formats/json.h"

#include "lib/formats/input.h"

struct feed {
    struct input input;
    struct pmux_error *error;
    int rc;
};

static size_t feed_parser(void *buffer, size_t size, void *context)
{
    struct feed *feed = context;
    ssize_t length = input_read(&feed->input, buffer, size, feed->error);

    if (length >= 0 && feed->input.offset > JSON_SIZE_LIMIT)
        length = fail(feed->error, -EFBIG, "%s: more than %d MiB of JSON", feed->input.path,
                      JSON_SIZE_LIMIT >> 20);
    if (length < 0)
        feed->rc = (int)length;
    return length < 0 ? (size_t)-1 : (size_t)length;
}

int json_read_file(const char *path, size_t flags, json_t **root, struct pmux_error *error)
{
    struct feed feed = {.error = error};
    json_error_t syntax;
    int rc = input_open(&feed.input, path, error);

    if (rc < 0)
        return rc;

    json_t *value = json_load_callback(feed_parser, &feed, flags, &syntax);
    input_close(&feed.input);
    if (feed.rc < 0) {
        json_decref(value);
        return feed.rc;
    }
    if (!value && (!syntax.text[0] || json_error_code(&syntax) == json_error_out_of_memory))
        return fail_memory(error);
    if (!value)
        return fail(error, -EINVAL, "%s:%d:%d: %s", path, syntax.line, syntax.column, syntax.text);
    *root = value;
    return 0;
}

const char *json_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text && *text ? text : NULL;
}
