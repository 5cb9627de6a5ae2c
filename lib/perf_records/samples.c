/* A sample's readings, frames and registers. */
#include "lib/perf_records/decoder.h"

#include <elf.h>

enum { X86_PC = 8, ARM64_PC = 32, UNUSED = -1 };

/* DWARF's numbers, in the kernel's order: ax to sp, then ip, flags and segments, then r8 to r15. */
static const signed char X86_NUMBERS[] = {
    0,      3,      2,      1,      4, 5, 6,  7,  UNUSED, UNUSED, UNUSED, UNUSED,
    UNUSED, UNUSED, UNUSED, UNUSED, 8, 9, 10, 11, 12,     13,     14,     15};

uint64_t perf_unwinding_registers(uint32_t machine)
{
    if (machine == EM_X86_64)
        return 0xff01ff;
    return machine == EM_AARCH64 ? (UINT64_C(2) << ARM64_PC) - 1 : 0;
}

static bool read_user_state(const struct perf_decoder *decoder, const struct perf_event_attr *attr,
                            const struct perf_sample *sample, struct pmux_user_state *user)
{
    uint64_t usable = perf_unwinding_registers(decoder->machine);
    bool is_x86 = decoder->machine == EM_X86_64;
    const uint64_t *next = sample->registers;

    if (sample->registers_abi != PERF_SAMPLE_REGS_ABI_64 ||
        !(attr->sample_type & PERF_SAMPLE_STACK_USER))
        return false;
    *user = (struct pmux_user_state){.size = sizeof *user,
                                     .machine = decoder->machine,
                                     .stack = sample->stack,
                                     .stack_size = sample->stack_filled};
    for (uint64_t left = attr->sample_regs_user; left; left &= left - 1, next++) {
        int bit = __builtin_ctzll(left), number = bit;

        if (!(usable >> bit & 1))
            continue;
        if (bit == (is_x86 ? X86_PC : ARM64_PC)) {
            user->pc = *next;
            continue;
        }
        if (is_x86)
            number = (unsigned char)X86_NUMBERS[bit];
        user->registers[number] = *next;
        user->known |= UINT64_C(1) << number;
    }
    return user->pc != 0;
}

enum context { IN_USER, IN_KERNEL, ELSEWHERE /* a guest or a hypervisor */ };

static enum context context_of_mode(uint16_t misc)
{
    if ((misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
        return IN_USER;
    return (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL ? IN_KERNEL
                                                                             : ELSEWHERE;
}

static enum context context_of_marker(uint64_t marker)
{
    if (marker == (uint64_t)PERF_CONTEXT_USER)
        return IN_USER;
    return marker == (uint64_t)PERF_CONTEXT_KERNEL ? IN_KERNEL : ELSEWHERE;
}

static void add_frame(struct perf_decoder *decoder, uint64_t address, enum context context)
{
    struct pmux_frame frame = {.address = address};

    if (context == IN_KERNEL)
        frame.module = PMUX_MODULE_KERNEL;
    if (context == ELSEWHERE) {
        frame.function = PMUX_UNKNOWN;
        frame.module = "[guest or hypervisor]";
    }
    decoder->frames.items[decoder->frames.count++] = frame;
}

/* The chain starts where the interrupt came, for which the sample's own, precise address stands. */
static bool read_frames(struct perf_decoder *decoder, const struct perf_event_attr *attr,
                        uint16_t misc, const struct perf_sample *sample)
{
    enum context first = context_of_mode(misc), context = first;
    bool replaced = false;

    decoder->frames.count = 0;
    if (!ARRAY_RESERVE(decoder->frames, sample->chain_length + 1))
        return false;
    /* An event of user mode whose interrupt came late belongs to where user mode was left. */
    if (first != IN_KERNEL || !attr->exclude_kernel || attr->exclude_callchain_user ||
        sample->chain_length < 2 || sample->chain[0] != (uint64_t)PERF_CONTEXT_USER ||
        !sample->chain[1])
        add_frame(decoder, sample->ip, first);
    for (uint64_t i = 0; i < sample->chain_length; i++) {
        uint64_t entry = sample->chain[i];

        if (entry >= (uint64_t)PERF_CONTEXT_MAX)
            context = context_of_marker(entry);
        else if (!replaced && context == first)
            replaced = true;
        else if (entry && (context == IN_USER || first != IN_USER))
            add_frame(decoder, entry, context);
    }
    return true;
}

/* The kernel gives totals, which an inherited event keeps for each thread. */
static bool count_since_latest(struct perf_decoder *decoder, uint64_t id, uint32_t tid,
                               uint64_t *count)
{
    const uint64_t key[] = {id, tid};
    uint64_t total = *count, *latest;
    int number = -ENOMEM;

    if (ARRAY_EXTEND(decoder->latest_count, decoder->counters.entries.count + 1))
        number = map_add(&decoder->counters, key, sizeof key);
    if (number < 0)
        return false;
    latest = &decoder->latest_count.items[number];
    if (total >= *latest) /* else a new thread has the number of one that ended */
        *count = total - *latest;
    *latest = total;
    return true;
}

/* In a group, the event that fired is read like the rest: after a sample that was lost or late, its
 * period would be too little beside their counts. */
static bool read_counts(struct perf_decoder *decoder, const struct perf_decoded_event *event,
                        const struct perf_sample *sample)
{
    if (!ARRAY_RESERVE(decoder->readings, sample->member_count + 1))
        return false;
    decoder->readings.items[0] = event->reading;
    decoder->readings.items[0].value.u64 = sample->period;
    decoder->readings.count = 1;
    for (uint64_t i = 0; i < sample->member_count; i++) {
        const uint64_t *words = sample->members + i * sample->member_words;
        int number = map_find(&decoder->ids, &words[1], sizeof words[1]);
        const struct perf_decoded_event *member =
            number < 0 ? NULL : decoder->event_of_id.items[number];
        struct pmux_reading *reading;

        if (!member || !member->name)
            continue;
        reading = &decoder->readings.items[member == event ? 0 : decoder->readings.count++];
        *reading = member->reading;
        reading->enabled_ns = event->reading.enabled_ns;
        reading->running_ns = event->reading.running_ns;
        reading->value.u64 = words[0];
        if (!count_since_latest(decoder, words[1], event->attr.inherit ? sample->tid : 0,
                                &reading->value.u64))
            return false;
    }
    return true;
}

/* A stack counts as cut until it is seen to be whole. A kernel thread has no more than its chain.
 */
static uint32_t stack_flags(const struct perf_event_attr *attr, const struct perf_sample *sample,
                            const struct pmux_frame *last)
{
    bool is_kernel_thread = attr->sample_type & PERF_SAMPLE_REGS_USER
                                ? !sample->registers_abi
                                : !attr->exclude_callchain_user;

    if (!(attr->sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)))
        return 0;
    if (is_kernel_thread && last->module && sample->chain_length &&
        sample->chain_length < PERF_MAX_STACK_DEPTH)
        return PMUX_STACK_WHOLE;
    return PMUX_STACK_CUT;
}

int perf_decoder_take_sample(struct perf_decoder *decoder, const struct perf_event_header *record)
{
    const struct perf_decoded_event *event = perf_decoder_find(decoder, record);
    struct pmux_user_state user;
    struct perf_sample sample;

    if (!event || !perf_sample_parse(&event->attr, record, &sample))
        return -EBADMSG;
    if (!event->name)
        return 0;
    if (!read_counts(decoder, event, &sample) ||
        !read_frames(decoder, &event->attr, record->misc, &sample))
        return -ENOMEM;
    return decoder->sink->record(
        decoder->sink,
        &(struct pmux_record){
            .size = sizeof(struct pmux_record),
            .kind = PMUX_RECORD_SAMPLE,
            .run = decoder->run,
            .pid = sample.pid,
            .tid = sample.tid,
            .cpu = sample.cpu,
            .begin_ns = sample.time,
            .end_ns = sample.time,
            .address = sample.address,
            .weight = sample.weight,
            .name = event->name,
            .device = event->device,
            .readings = decoder->readings.items,
            .reading_count = (uint32_t)decoder->readings.count,
            .reading_stride = sizeof *decoder->readings.items,
            .frames = decoder->frames.items,
            .frame_count = (uint32_t)decoder->frames.count,
            .frame_stride = sizeof *decoder->frames.items,
            .user = read_user_state(decoder, &event->attr, &sample, &user) ? &user : NULL,
            .flags = stack_flags(&event->attr, &sample,
                                 &decoder->frames.items[decoder->frames.count - 1]),
        });
}
