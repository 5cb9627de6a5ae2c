/* Recognising a profile, and opening one that anybody may have made. */
#include "plugins/importers/profile/profile.h"

#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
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

/* Write access, where there is any, serves only to undo a commit that a kill cut short. The first
 * read does that. No SQL that the file itself holds is ever run. Returns SQLite's result. */
static int open_database(const char *file, sqlite3 **database)
{
    int code = sqlite3_open_v2(file, database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);

    if (code != SQLITE_OK)
        return code;
    sqlite3_db_config(*database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(*database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(*database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(*database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_drop_modules(*database, NULL);
    sqlite3_limit(*database, SQLITE_LIMIT_LENGTH, PROFILE_TEXT_LIMIT);
    return sqlite3_busy_timeout(*database, LOCK_WAIT_MS);
}

static int begin_reading(sqlite3 *database)
{
    return sqlite3_exec(database,
                        "PRAGMA query_only = 1; PRAGMA cell_size_check = 1; BEGIN;"
                        "PRAGMA schema_version",
                        NULL, NULL, NULL);
}

static int copy_file(const char *from, const char *to, struct pmux_error *error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC), rc = 0;
    int copy = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t sent = copy < 0 ? -1 : 1;

    while (sent > 0)
        sent = sendfile(copy, source, NULL, 1 << 30);
    if (sent < 0)
        rc = fail_errno(error, "cannot copy %s to %s", from, to);
    if (source >= 0)
        close(source);
    if (copy >= 0)
        close(copy);
    return rc;
}

/* For a killed run's profile that we may not change. The copy has no name once it is open. */
static int open_restored_copy(const char *path, const char *journal, sqlite3 **database,
                              struct pmux_error *error)
{
    const char *temporary = secure_getenv("TMPDIR");
    char folder[PATH_MAX], copy[PATH_MAX + 16], copied_journal[PATH_MAX + 32];
    int code, rc;

    snprintf(folder, sizeof folder, "%s/pmux-XXXXXX",
             temporary && *temporary == '/' ? temporary : P_tmpdir);
    if (!mkdtemp(folder))
        return fail_errno(error, "%s is to be restored in a copy, but cannot create %s", path,
                          folder);
    snprintf(copy, sizeof copy, "%s/copy", folder);
    snprintf(copied_journal, sizeof copied_journal, "%s-journal", copy);
    rc = copy_file(journal, copied_journal, error);
    if (rc == 0)
        rc = copy_file(path, copy, error);
    if (rc == 0 && ((code = open_database(copy, database)) != SQLITE_OK ||
                    (code = begin_reading(*database)) != SQLITE_OK))
        rc = fail_sqlite(error, *database, code, path);
    unlink(copied_journal);
    unlink(copy);
    rmdir(folder);
    return rc;
}

int profile_open(const char *path, sqlite3 **database, uint32_t *format, struct pmux_error *error)
{
    char absolute[PATH_MAX], journal[PATH_MAX + 16];
    struct header header;
    int code, rc;

    if ((rc = read_header(path, &header, error)) < 0 ||
        (rc = check_header(path, &header, error)) < 0)
        return rc;
    *format = header_word(&header, FORMAT_AT);
    if (!realpath(path, absolute))
        return fail_errno(error, "%s", path);
    code = open_database(header.gzipped ? ":memory:" : absolute, database);
    if (code != SQLITE_OK)
        return fail_sqlite(error, *database, code, path);
    if (header.gzipped && (rc = load_gzipped(path, &header, *database, error)) < 0)
        return rc;
    code = begin_reading(*database);
    snprintf(journal, sizeof journal, "%s-journal", absolute);
    if ((code == SQLITE_READONLY || code == SQLITE_CANTOPEN || code == SQLITE_IOERR) &&
        access(journal, F_OK) == 0) {
        sqlite3_close(*database);
        *database = NULL;
        return open_restored_copy(path, journal, database, error);
    }
    return code == SQLITE_OK ? 0 : fail_sqlite(error, *database, code, path);
}
