#include "plugins/importers/perf_stat/dialect.h"

#include "lib/formats/lines.h"
#include "lib/support/array.h"
#include "plugins/importers/perf_stat/figures.h"

#include <stdlib.h>

/* A program can print much before perf's title, but counts without one must come early. */
enum { HEAD_SIZE = 1 << 20, EARLY_SIZE = 64 << 10 };

/* Counts without a title rank below another tool's header, since its rows can look like them. */
enum { SCORE_SHORT_ROWS = 15, SCORE_BARE = 30, SCORE_WHOLE_ROWS = 70, SCORE_TITLE = 90 };

static bool adopt_format(struct dialect *dialect, struct span text, struct line *line)
{
    struct dialect other = {.run_length = dialect->run_length};

    if (parse_json(text.text, line) == LINE_COUNT)
        other.format = FORMAT_JSON;
    else if (find_separator(text, false, &other.separator) &&
             parse_separated(text, &other.separator, line) == LINE_COUNT)
        other.format = FORMAT_SEPARATED;
    else if (parse_text(text.text, false, line) != LINE_COUNT || !line->time.length)
        return false;
    *dialect = other;
    return true;
}

enum line_kind dialect_parse(struct dialect *dialect, struct span text, struct line *line)
{
    enum line_kind kind;
    struct line other;

    if (dialect->format == FORMAT_SEPARATED)
        kind = parse_separated(text, &dialect->separator, line);
    else if (dialect->format == FORMAT_JSON)
        kind = parse_json(text.text, line);
    else
        kind = parse_text(text.text, dialect->titled, line);
    if (kind > LINE_BROKEN || !adopt_format(dialect, text, &other))
        return kind;
    *line = other;
    return LINE_COUNT;
}

/* Each line in turn, ended by a NUL until the next call; its text is NULL after the last. */
struct cursor {
    char *next, *end;
    char ending;
};

static struct span next_line(struct cursor *cursor)
{
    if (cursor->end)
        *cursor->end = cursor->ending;

    char *start = cursor->next + strspn(cursor->next, "\r\n");
    cursor->next = cursor->end = start + strcspn(start, "\r\n");
    cursor->ending = *cursor->end;
    *cursor->end = '\0';
    return span_between(*start ? start : NULL, *start ? cursor->end : NULL);
}

static int score_line(struct span text, struct dialect *dialect)
{
    struct span cells[FIGURE_COLUMN_LIMIT];
    struct figure_header header;
    struct line line;
    enum line_kind kind;

    if (adopt_format(dialect, text, &line))
        return SCORE_WHOLE_ROWS;
    *dialect = (struct dialect){.is_bare = true};
    kind = parse_text(text.text, false, &line);
    if (kind == LINE_COUNT || (kind == LINE_HEADING && figure_named(&line)) ||
        ((figure_object_parse(text.text, &header, &line, cells) == LINE_METRIC ||
          figure_header_parse(text.text, &header)) &&
         header.known > 3))
        return SCORE_BARE;
    dialect->format = FORMAT_SEPARATED;
    return find_separator(text, true, &dialect->separator) ? SCORE_SHORT_ROWS : 0;
}

static int find_format(char *head, struct dialect *dialect)
{
    bool has_title = strstr(head, TITLE);
    struct cursor cursor = {.next = head};
    struct span text;
    /* No importer knows UTF-16, or a run without counts. One has to try, to name the cause. */
    int best = starts_as_utf16(head) || strncmp(head, STARTED, strlen(STARTED)) == 0;

    while ((text = next_line(&cursor)).text && best < SCORE_WHOLE_ROWS &&
           text.text < head + EARLY_SIZE) {
        struct dialect candidate = {0};
        int score = score_line(text, &candidate);

        if (score > best && (!has_title || score == SCORE_WHOLE_ROWS)) {
            best = score;
            *dialect = candidate;
        }
    }
    *cursor.end = cursor.ending;
    return has_title ? SCORE_TITLE : best;
}

static uint64_t hash_more(uint64_t hash, struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (unsigned char)text.text[i]) * 0x100000001b3;
    return hash;
}

struct count {
    uint64_t key;  /* of its event and place */
    size_t border; /* the longest start of the counts up to it that they also end with */
};

/* Finds the shortest sequence of events and places that the first counts repeat, at least once in
 * whole. */
static int find_run_length(char *head, struct dialect *dialect)
{
    ARRAY_OF(struct count) counts = {0};
    struct dialect current = *dialect;
    struct cursor cursor = {.next = head};
    size_t border = 0;
    struct span text;
    struct line line;
    int rc = 0;

    while (rc == 0 && (text = next_line(&cursor)).text && !strstr(text.text, TITLE) &&
           !(counts.count && strstr(text.text, STARTED))) {
        if (dialect_parse(&current, text, &line) != LINE_COUNT)
            continue;
        if (line.time.length)
            break;

        uint64_t key = hash_more(hash_more(hash_more(1, line.event), line.place), line.cgroup);
        key = hash_more(key, line.pmu);
        while (border && counts.items[border].key != key)
            border = counts.items[border - 1].border;
        border += counts.count && counts.items[border].key == key;
        rc = ARRAY_PUSH(counts, (struct count){key, border}) ? 0 : -ENOMEM;
    }
    if (2 * border >= counts.count)
        dialect->run_length = counts.count - border;
    free(counts.items);
    return rc;
}

int dialect_detect(const char *path, struct dialect *dialect)
{
    char *head = malloc(HEAD_SIZE);
    struct dialect ignored;

    if (!head)
        return -ENOMEM;
    if (input_head(path, head, HEAD_SIZE) == HEAD_SIZE - 1 && strrchr(head, '\n'))
        *strrchr(head, '\n') = '\0';

    int score = find_format(head, dialect ? dialect : &ignored);
    if (dialect && find_run_length(head, dialect) < 0)
        score = -ENOMEM;
    free(head);
    return score;
}
