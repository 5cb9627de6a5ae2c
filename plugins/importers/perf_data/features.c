/* What a perf.data says beside its records: the machine, the events' names and the files' build
 * ids.
 */
#include "lib/formats/perf_label.h"
#include "plugins/importers/perf_data/capture.h"

#include <elf.h>
#include <string.h>

enum feature {
    BUILD_IDS = 2,
    HOST_NAME = 3,
    RELEASE = 4,
    ARCHITECTURE = 6,
    CPU_DESCRIPTION = 8,
    CPU_ID = 9,
    COMMAND_LINE = 11,
    EVENT_NAMES = 12,
    GROUPS = 17,
    HARDWARE_TRACE = 18,
    STAT = 19,
    FOLDER = 24
};

enum { BUILD_ID_HAS_SIZE = 1 << 15 };

/* Its size, then the text and its padding. Never NULL; check memory.failed. */
static const char *take_text(struct capture *capture, struct bytes *bytes)
{
    uint32_t size = bytes_u32(bytes);
    const char *text = bytes_take(bytes, size);

    text = text ? arena_strndup(&capture->memory, text, strnlen(text, size)) : NULL;
    return text ? text : "";
}

int feature_take_build_id(struct capture *capture, struct bytes *bytes)
{
    struct {
        struct perf_event_header header;
        int32_t pid;
        uint8_t id[PERF_BUILD_ID_LIMIT], size, reserved[3];
    } entry;
    const char *start = bytes_take(bytes, sizeof entry), *path;
    unsigned mode;

    if (start)
        memcpy(&entry, start, sizeof entry);
    if (!start || entry.header.size <= sizeof entry ||
        !(path = bytes_take(bytes, entry.header.size - sizeof entry)) ||
        !memchr(path, 0, entry.header.size - sizeof entry))
        return capture_damaged(capture, "a build id is cut short");
    mode = entry.header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (mode == PERF_RECORD_MISC_KERNEL && strstr(path, "vmlinux"))
        path = "[kernel.kallsyms]";
    if (mode != PERF_RECORD_MISC_USER && mode != PERF_RECORD_MISC_KERNEL)
        return 0;
    return perf_decoder_add_build_id(&capture->decoder, path, entry.id,
                                     entry.header.misc & BUILD_ID_HAS_SIZE ? entry.size
                                                                           : sizeof entry.id);
}

static void take_event_names(struct capture *capture, struct bytes *bytes)
{
    uint32_t count = bytes_u32(bytes), attr_size = bytes_u32(bytes);

    for (uint32_t i = 0; i < count && !bytes->overrun; i++) {
        struct event *event = i < capture->events.count ? capture->events.items[i] : NULL, *by_id;
        struct bytes ids;
        const char *label;

        bytes_take(bytes, attr_size);
        ids = (struct bytes){.left = bytes_u32(bytes) * sizeof(uint64_t)};
        label = take_text(capture, bytes);
        ids.next = bytes_take(bytes, ids.left);
        if (ids.next && (by_id = events_find(capture, bytes_u64(&ids))))
            event = by_id;
        if (event && *label)
            event->label = label;
    }
}

static void take_groups(struct capture *capture, struct bytes *bytes)
{
    for (uint32_t left = bytes_u32(bytes); left && !bytes->overrun; left--) {
        uint32_t leader, count;

        take_text(capture, bytes);
        leader = bytes_u32(bytes);
        count = bytes_u32(bytes);
        for (size_t i = leader; i < capture->events.count && i - leader < count; i++)
            capture->events.items[i]->group = leader + 1;
    }
}

/* What follows "--" is the command that perf ran. */
static int take_command(struct capture *capture, struct bytes *bytes)
{
    struct buffer command = {0};
    bool has_begun = false;
    int rc = 0;

    for (uint32_t left = bytes_u32(bytes); left && !bytes->overrun; left--) {
        const char *word = take_text(capture, bytes);

        if (has_begun)
            buffer_printf(&command, "%s%s", command.length ? " " : "", word);
        has_begun |= strcmp(word, "--") == 0;
    }
    if (command.failed)
        rc = -ENOMEM;
    else if (command.length)
        rc = capture->sink->fact(capture->sink, "command", buffer_text(&command));
    buffer_free(&command);
    return rc;
}

static void take_architecture(struct capture *capture, const char *name)
{
    capture->architecture = name;
    if (strcmp(name, "x86_64") == 0)
        capture->decoder.machine = EM_X86_64;
    if (strcmp(name, "aarch64") == 0)
        capture->decoder.machine = EM_AARCH64;
}

bool feature_is_wanted(uint64_t feature)
{
    const uint32_t wanted = 1 << BUILD_IDS | 1 << HOST_NAME | 1 << RELEASE | 1 << ARCHITECTURE |
                            1 << CPU_DESCRIPTION | 1 << CPU_ID | 1 << COMMAND_LINE |
                            1 << EVENT_NAMES | 1 << GROUPS | 1 << HARDWARE_TRACE | 1 << STAT |
                            1 << FOLDER;

    return feature < 32 && wanted >> feature & 1;
}

static int take_feature(struct capture *capture, uint64_t feature, struct bytes *bytes)
{
    const struct pmux_sink *sink = capture->sink;
    char cpu_id[PERF_CPU_ID_SIZE];
    int rc = 0;

    switch (feature) {
    case BUILD_IDS:
        while (bytes->left && rc == 0)
            rc = feature_take_build_id(capture, bytes);
        return rc;
    case HOST_NAME:
        return sink->fact(sink, "host", take_text(capture, bytes));
    case CPU_DESCRIPTION:
        return sink->fact(sink, "cpu", take_text(capture, bytes));
    case COMMAND_LINE:
        return take_command(capture, bytes);
    case RELEASE:
        capture->release = take_text(capture, bytes);
        return 0;
    case ARCHITECTURE:
        take_architecture(capture, take_text(capture, bytes));
        return 0;
    case CPU_ID:
        if (perf_cpu_id(take_text(capture, bytes), cpu_id))
            capture->cpu_id = arena_strdup(&capture->memory, cpu_id);
        return 0;
    case EVENT_NAMES:
        take_event_names(capture, bytes);
        return 0;
    case GROUPS:
        take_groups(capture, bytes);
        return 0;
    case HARDWARE_TRACE:
        return capture_refuse(capture, "hardware traces (AUXTRACE: Intel PT, Arm SPE, CoreSight)",
                              "make samples of them with `perf inject --itrace --strip`");
    case STAT:
        return capture_refuse(capture, "the counts of perf stat record",
                              "give it the text of `perf stat report`");
    case FOLDER:
        return capture_refuse(capture, "the folder of perf record --threads or --kcore",
                              "give it the text of `perf script`");
    default:
        return 0;
    }
}

int feature_take(struct capture *capture, uint64_t feature, struct bytes bytes)
{
    bool is_empty = !bytes.left;
    int rc = take_feature(capture, feature, &bytes);

    if (capture->memory.failed)
        return -ENOMEM;
    if (rc >= 0 && bytes.overrun && !is_empty)
        return capture_damaged(capture, "feature %d of its header is cut short", (int)feature);
    return rc < 0 ? rc : 0;
}
