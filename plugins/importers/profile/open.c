/* Recognising a profile, and opening one that anybody may have made. */
#include "plugins/importers/profile/profile.h"

#include <endian.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { HEADER_SIZE = 100, FORMAT_AT = 60, APPLICATION_ID_AT = 68, INFLATED_LIMIT = 1 << 30 };
enum { PAGE_SIZE_AT = 16, PAGE_COUNT_AT = 28, LOCK_WAIT_MS = 10000 };

struct header {
    unsigned char bytes[HEADER_SIZE];
    bool gzipped;
};

static uint32_t header_word(const struct header *header, size_t offset)
{
    uint32_t word;

    memcpy(&word, header->bytes + offset, sizeof word);
    return be32toh(word);
}

/* What is past the end of a short file reads as zeros. */
static int read_header(const char *path, struct header *header, struct pmux_error *error)
{
    struct stat status;
    gzFile file;
    int length;

    *header = (struct header){0};
    if (stat(path, &status) < 0)
        return fail_errno(error, "%s", path);
    if (!S_ISREG(status.st_mode))
        return fail(error, -EINVAL, "%s: a profile must be a regular file", path);
    file = gzopen(path, "rbe");
    if (!file)
        return fail_errno(error, "%s", path);
    length = gzread(file, header->bytes, HEADER_SIZE);
    header->gzipped = !gzdirect(file);
    gzclose(file);
    return length < 0 ? fail(error, -EIO, "%s: cannot read the profile's header", path) : 0;
}

static bool is_profile(const struct header *header)
{
    return memcmp(header->bytes, "SQLite format 3", 16) == 0 &&
           header_word(header, APPLICATION_ID_AT) == PROFILE_APPLICATION_ID;
}

int profile_probe(const char *path)
{
    const char *suffix = strrchr(path, '.');
    struct pmux_error ignored;
    struct header header;

    if (read_header(path, &header, &ignored) < 0)
        return 0;
    if (is_profile(&header))
        return 100;
    /* The name alone earns a damaged file a better message than "unknown format". */
    return suffix && strcmp(suffix, ".pmux") == 0 ? 5 : 0;
}

/* The header gives the size, so the limit is checked before anything is inflated. */
static int load_gzipped(const char *path, const struct header *header, sqlite3 *database,
                        struct pmux_error *error)
{
    uint32_t page_size = header_word(header, PAGE_SIZE_AT) >> 16;
    int64_t size =
        (int64_t)(page_size == 1 ? 65536 : page_size) * header_word(header, PAGE_COUNT_AT);
    unsigned char *content;
    gzFile file;
    int length, code;

    if (size > INFLATED_LIMIT)
        return fail(error, -EFBIG, "%s: a gzipped profile can hold at most %d MiB: gunzip it first",
                    path, INFLATED_LIMIT >> 20);
    content = sqlite3_malloc64((uint64_t)size + 1);
    if (!content)
        return fail_memory(error);
    file = gzopen(path, "rbe");
    length = file ? gzread(file, content, (unsigned)size + 1) : -1;
    code = gzclose(file);
    if (length != size || code != Z_OK) {
        sqlite3_free(content);
        return file ? fail(error, -EBADMSG, "%s: the gzipped profile is damaged or cut short", path)
                    : fail_errno(error, "%s", path);
    }
    code = sqlite3_deserialize(database, "main", content, size, size,
                               SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_READONLY);
    return code == SQLITE_OK ? 0 : fail_sqlite(error, database, code, path);
}

static int check_header(const char *path, const struct header *header, struct pmux_error *error)
{
    uint32_t format = header_word(header, FORMAT_AT);

    if (!is_profile(header) || format == 0)
        return fail(error, -EBADMSG, "%s: not a pmux profile, or its header is damaged", path);
    if (format > PROFILE_FORMAT)
        return fail(error, -EPROTO,
                    "%s: the profile has format version %u, which is newer than this pmux reads "
                    "(%d): upgrade pmux",
                    path, format, PROFILE_FORMAT);
    return 0;
}

int profile_open(const char *path, sqlite3 **database, struct pmux_error *error)
{
    char absolute[PATH_MAX];
    struct header header;
    int code, rc;

    if ((rc = read_header(path, &header, error)) < 0 ||
        (rc = check_header(path, &header, error)) < 0)
        return rc;
    if (!realpath(path, absolute))
        return fail_errno(error, "%s", path);
    /* Write access, where there is any, serves only to undo a commit that a kill cut short. */
    code = sqlite3_open_v2(header.gzipped ? ":memory:" : absolute, database,
                           SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code != SQLITE_OK)
        return fail_sqlite(error, *database, code, path);
    if (header.gzipped && (rc = load_gzipped(path, &header, *database, error)) < 0)
        return rc;
    /* No SQL that the file itself holds is ever run. */
    sqlite3_db_config(*database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(*database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(*database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(*database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_drop_modules(*database, NULL);
    sqlite3_limit(*database, SQLITE_LIMIT_LENGTH, PROFILE_TEXT_LIMIT);
    sqlite3_busy_timeout(*database, LOCK_WAIT_MS);
    code = sqlite3_exec(*database, "PRAGMA query_only = 1; PRAGMA cell_size_check = 1; BEGIN", NULL,
                        NULL, NULL);
    return code == SQLITE_OK ? 0 : fail_sqlite(error, *database, code, path);
}
