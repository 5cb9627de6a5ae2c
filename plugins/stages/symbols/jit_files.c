/* The two formats in which runtimes name their code. A map has a line "START SIZE NAME" for each
 * piece, in hexadecimal. Linux's tools/perf/Documentation/jitdump-specification.txt has the other.
 */
#include "lib/support/map.h"
#include "plugins/stages/symbols/jit.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { JIT_NAME_LIMIT = 4096, DUMP_MAGIC = 0x4A695444, DUMP_OWN_CLOCK = 1 };
enum { CODE_LOAD, CODE_MOVE };

static int add_code(struct jit_table *table, uint64_t begin, uint64_t size, uint64_t moment,
                    const char *name)
{
    struct jit_code code = {.begin = begin, .end = begin + size, .moment = moment, .name = name};

    return name && ARRAY_PUSH(table->pieces, code) ? 0 : -ENOMEM;
}

static bool take_number(char **text, uint64_t *number)
{
    char *start = *text + strspn(*text, " \t");

    errno = 0;
    *number = strtoull(start, text, 16);
    return isxdigit((unsigned char)*start) && !errno && (**text == ' ' || **text == '\t');
}

static int take_line(struct jit_table *table, char *line, uint64_t offset)
{
    uint64_t begin, size;

    line[strcspn(line, "\r\n")] = '\0';
    if (!line[strspn(line, " \t")])
        return 0;
    if (!take_number(&line, &begin) || !take_number(&line, &size) || begin + size < begin)
        return -EBADMSG;
    line += strspn(line, " \t");
    return *line ? add_code(table, begin, size, offset, arena_strdup(&table->names, line)) : 0;
}

/* A name is cut at the limit. Returns the length of the whole line. */
static size_t read_line(FILE *file, char line[JIT_NAME_LIMIT], bool *is_whole)
{
    size_t length = 0;
    int character;

    while ((character = getc_unlocked(file)) != EOF && character != '\n')
        if (++length < JIT_NAME_LIMIT)
            line[length - 1] = character ? (char)character : '?';
    line[length < JIT_NAME_LIMIT ? length : JIT_NAME_LIMIT - 1] = '\0';
    *is_whole = character == '\n';
    return length + *is_whole;
}

int jit_parse_map(struct jit_table *table, FILE *file, struct pmux_error *error)
{
    char line[JIT_NAME_LIMIT];
    uint64_t offset = 0, damaged = 0;
    size_t length;
    bool is_whole;

    for (uint64_t number = 1; (length = read_line(file, line, &is_whole)); number++) {
        int rc = take_line(table, line, offset += length);

        if (rc == -ENOMEM)
            return rc;
        /* A process that still runs may be writing the last line. */
        if (rc < 0 && is_whole && !damaged++)
            fail(error, 0, "line %" PRIu64 " is not a hexadecimal start and size, and a name",
                 number);
    }
    if (damaged > 1)
        return fail(error, -EBADMSG, "%s (%" PRIu64 " such lines)", error->message, damaged);
    return damaged ? -EBADMSG : 0;
}

struct dump_header {
    uint32_t magic, version, size, machine, reserved, pid;
    uint64_t time, flags;
};

struct dump_record {
    uint32_t kind, size;
    uint64_t time;
};

union dump_body {
    struct {
        uint32_t pid, tid;
        uint64_t address, code_address, size, index;
        char name[JIT_NAME_LIMIT];
    } load;
    struct {
        uint32_t pid, tid;
        uint64_t address, old_address, code_address, size, index;
    } move;
};

/* Code that moves is known by its index. */
struct dump {
    struct jit_table *table;
    struct map indexes;
    ARRAY_OF(const char *) names;
};

static int take_record(struct dump *dump, const struct dump_record *record,
                       const union dump_body *body, size_t size)
{
    const size_t name_offset = offsetof(union dump_body, load.name);
    const char *name;
    int number = -ENOMEM;

    if (record->kind == CODE_MOVE) {
        if (size < sizeof body->move)
            return -EBADMSG;
        number = map_find(&dump->indexes, &body->move.index, sizeof body->move.index);
        return number < 0 ? 0
                          : add_code(dump->table, body->move.code_address, body->move.size,
                                     record->time, dump->names.items[number]);
    }
    if (size <= name_offset)
        return -EBADMSG;
    if (ARRAY_EXTEND(dump->names, dump->indexes.entries.count + 1))
        number = map_add(&dump->indexes, &body->load.index, sizeof body->load.index);
    if (number < 0)
        return number;
    name = arena_strndup(&dump->table->names, body->load.name,
                         strnlen(body->load.name, size - name_offset));
    dump->names.items[number] = name;
    return add_code(dump->table, body->load.code_address, body->load.size, record->time, name);
}

static int read_records(struct dump *dump, FILE *file, const struct dump_header *header,
                        struct pmux_error *error)
{
    struct dump_record record;
    union dump_body body;
    off_t offset = header->size, end = fseeko(file, 0, SEEK_END) == 0 ? ftello(file) : 0;
    int rc = 0;

    while (rc == 0 && offset < end) {
        size_t size;

        if (fseeko(file, offset, SEEK_SET) != 0 || fread(&record, sizeof record, 1, file) != 1 ||
            record.size > end - offset)
            return fail(error, -EBADMSG, "it ends within the record at byte %jd", (intmax_t)offset);
        if (header->flags & DUMP_OWN_CLOCK) /* which the samples' times cannot be compared with */
            record.time = 0;
        size =
            record.size - sizeof record < sizeof body ? record.size - sizeof record : sizeof body;
        if (record.size < sizeof record)
            rc = -EBADMSG;
        else if (record.kind <= CODE_MOVE)
            rc = take_record(dump, &record, &body, fread(&body, 1, size, file));
        if (rc == -EBADMSG)
            fail(error, rc, "the record at byte %jd is too short", (intmax_t)offset);
        offset += record.size;
    }
    return rc;
}

int jit_parse_dump(struct jit_table *table, FILE *file, struct pmux_error *error)
{
    struct dump dump = {.table = table};
    struct dump_header header;
    int rc;

    if (fread(&header, sizeof header, 1, file) != 1 || header.magic != DUMP_MAGIC ||
        header.size < sizeof header)
        return fail(error, -EBADMSG, "it does not begin with a jitdump's header");
    rc = read_records(&dump, file, &header, error);
    map_free(&dump.indexes);
    free(dump.names.items);
    return rc;
}
