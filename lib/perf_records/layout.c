#include "lib/perf_records/layout.h"

enum {
    BRANCH_WORDS = 3,
    BRANCH_HAS_INDEX = 1 << 17,   /* PERF_SAMPLE_BRANCH_HW_INDEX, of Linux 5.7 */
    BRANCH_HAS_COUNTERS = 1 << 19 /* PERF_SAMPLE_BRANCH_COUNTERS, of Linux 6.8 */
};

struct words {
    const uint64_t *next;
    uint64_t left;
    bool overrun;
};

static struct words words_of(const struct perf_event_header *record)
{
    return (struct words){.next = (const void *)(record + 1),
                          .left = (record->size - sizeof *record) / sizeof(uint64_t)};
}

static const uint64_t *take_array(struct words *words, uint64_t count, uint64_t words_each)
{
    const uint64_t *first = words->next;

    if (count > words->left / words_each) {
        words->overrun = true;
        return NULL;
    }
    words->next += count * words_each;
    words->left -= count * words_each;
    return first;
}

static uint64_t take_if(struct words *words, uint64_t is_present)
{
    const uint64_t *word = is_present ? take_array(words, 1, 1) : NULL;

    return word ? *word : 0;
}

static uint64_t count_bits(uint64_t bits)
{
    return (uint64_t)__builtin_popcountll(bits);
}

static void take_counts(struct words *words, uint64_t format, struct perf_sample *sample)
{
    uint64_t first = take_if(words, true);
    uint64_t each = 1 + count_bits(format & (PERF_FORMAT_ID | PERF_READ_LOST));

    take_if(words, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
    take_if(words, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
    if (!(format & PERF_FORMAT_GROUP)) {
        take_array(words, each - 1, 1);
        return;
    }
    sample->members = take_array(words, first, each);
    sample->member_count = format & PERF_FORMAT_ID ? first : 0;
    sample->member_words = each;
}

/* Its size takes the first four bytes, and it is padded to whole words. */
static void skip_raw_data(struct words *words)
{
    uint64_t size = (uint32_t)take_if(words, true);

    take_array(words, (size + sizeof(uint32_t) - 1) / sizeof(uint64_t), 1);
}

static void skip_branches(struct words *words, uint64_t kinds)
{
    uint64_t count = take_if(words, true);

    take_if(words, kinds & BRANCH_HAS_INDEX);
    take_array(words, count, kinds & BRANCH_HAS_COUNTERS ? BRANCH_WORDS + 1 : BRANCH_WORDS);
}

static void take_user_state(struct words *words, const struct perf_event_attr *attr,
                            struct perf_sample *sample)
{
    sample->registers_abi = take_if(words, attr->sample_type & PERF_SAMPLE_REGS_USER);
    if (sample->registers_abi)
        sample->registers = take_array(words, count_bits(attr->sample_regs_user), 1);
    sample->stack_reserved = take_if(words, attr->sample_type & PERF_SAMPLE_STACK_USER);
    if (!sample->stack_reserved)
        return;
    sample->stack = take_array(words, sample->stack_reserved / sizeof(uint64_t), 1);
    sample->stack_filled = take_if(words, true);
    words->overrun |=
        sample->stack_reserved % sizeof(uint64_t) || sample->stack_filled > sample->stack_reserved;
}

bool perf_sample_parse(const struct perf_event_attr *attr, const struct perf_event_header *record,
                       struct perf_sample *sample)
{
    struct words words = words_of(record);
    uint64_t type = attr->sample_type, thread;

    *sample = (struct perf_sample){.id = take_if(&words, type & PERF_SAMPLE_IDENTIFIER)};
    sample->ip = take_if(&words, type & PERF_SAMPLE_IP);
    thread = take_if(&words, type & PERF_SAMPLE_TID);
    sample->pid = (uint32_t)thread;
    sample->tid = (uint32_t)(thread >> 32);
    sample->time = take_if(&words, type & PERF_SAMPLE_TIME);
    sample->address = take_if(&words, type & PERF_SAMPLE_ADDR);
    if (type & PERF_SAMPLE_ID)
        sample->id = take_if(&words, true);
    take_if(&words, type & PERF_SAMPLE_STREAM_ID);
    sample->cpu = (uint32_t)take_if(&words, type & PERF_SAMPLE_CPU);
    sample->period = type & PERF_SAMPLE_PERIOD ? take_if(&words, true) : attr->sample_period;
    if (type & PERF_SAMPLE_READ)
        take_counts(&words, attr->read_format, sample);
    sample->chain_length = take_if(&words, type & PERF_SAMPLE_CALLCHAIN);
    sample->chain = take_array(&words, sample->chain_length, 1);
    if (type & PERF_SAMPLE_RAW)
        skip_raw_data(&words);
    if (type & PERF_SAMPLE_BRANCH_STACK)
        skip_branches(&words, attr->branch_sample_type);
    take_user_state(&words, attr, sample);
    sample->weight = take_if(&words, type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT));
    if (type & PERF_SAMPLE_WEIGHT_STRUCT)
        sample->weight = (uint32_t)sample->weight;
    return !words.overrun;
}

/* The word of a record that `later` fields follow. */
static uint64_t word_before(const struct perf_event_header *record, uint64_t later)
{
    struct words words = words_of(record);

    return count_bits(later) < words.left ? words.next[words.left - 1 - count_bits(later)] : 0;
}

uint64_t perf_record_id(const struct perf_event_attr *attr, const struct perf_event_header *record)
{
    const uint64_t before = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
    struct words words = words_of(record);
    uint64_t type = attr->sample_type;

    if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
        return 0;
    if (record->type == PERF_RECORD_SAMPLE) {
        take_array(&words, type & PERF_SAMPLE_IDENTIFIER ? 0 : count_bits(type & before), 1);
        return take_if(&words, true);
    }
    if (!attr->sample_id_all)
        return 0;
    if (type & PERF_SAMPLE_IDENTIFIER)
        return word_before(record, 0);
    return word_before(record, type & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
}

uint64_t perf_record_time(const struct perf_event_attr *attr,
                          const struct perf_event_header *record)
{
    const uint64_t later =
        PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;

    if (!attr->sample_id_all || !(attr->sample_type & PERF_SAMPLE_TIME))
        return 0;
    return word_before(record, attr->sample_type & later);
}
