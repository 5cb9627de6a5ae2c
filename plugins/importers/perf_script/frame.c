#include "lib/formats/lines.h"
#include "lib/support/array.h"
#include "plugins/importers/perf_script/line.h"
#include "plugins/importers/perf_script/word.h"

/* Registers, instructions, branches and page sizes follow the frame. */
static bool starts_other_field(const char *text)
{
    static const char *const starts[] = {"ABI:", "ilen:", "insn:", "IPC:", "N/A"};
    size_t digits = strspn(text, DIGITS "abcdef");

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (!strncmp(text, starts[i], strlen(starts[i])))
            return true;
    if (text[0] == '0' && text[1] == 'x')
        return strchr(text, '/') != NULL;
    return digits && text[digits] && strchr("KMG", text[digits]) &&
           strchr(BLANKS, text[digits + 1]);
}

bool is_other_field(const char *text)
{
    return (text[0] == '|' && strspn(text + 1, DIGITS)) || starts_other_field(text);
}

/* Returns the bracket that closes the one at `open`, or NULL. A module can hold brackets of its
 * own, as in "(/tmp/a.out (deleted))". */
static char *find_close(char *open)
{
    int depth = 0;

    for (char *at = open; (at = strpbrk(at, "()")); at++)
        if ((depth += *at == '(' ? 1 : -1) == 0)
            return at;
    return NULL;
}

/* The module's opening bracket, or NULL. Without an offset before it, it is the first that holds a
 * path, or else the one that ends the line. */
static char *find_module(char *text)
{
    char *last = NULL;

    for (char *open = text; (open = strchr(open, '(')); open++) {
        char *close = open == text || open[-1] == ' ' ? find_close(open) : NULL;

        if (close && (open[1] == '/' || open[1] == '['))
            return open;
        if (close && !last && (!close[1] || (close[1] == ' ' && is_other_field(trim(close + 1)))))
            last = open;
    }
    return last;
}

/* Where the symbol ends on a line that has neither an offset nor a module. */
static char *find_other_field(char *text)
{
    for (char *at = text; (at = strpbrk(at, BLANKS)); at++)
        if (starts_other_field(at + 1))
            return at;
    return text + strlen(text);
}

/* The fields `addr`, `data_src` and `weight` come before the instruction's address, and `phys_addr`
 * after its names. So it is the last padded number that a name follows, or else the last. */
static struct word find_address(char *text)
{
    struct word best = next_word(text), previous = best;
    bool is_named = false;

    for (struct word word; (word = next_word(end_of(previous))).length; previous = word) {
        if (is_padded_address(word)) {
            best = is_named ? best : word;
        } else if (*word.text != '|' &&
                   (previous.text == best.text || is_padded_address(previous))) {
            best = previous;
            is_named = true;
        }
    }
    return best;
}

/* The field `phys_addr`. */
static bool is_lone_number(char *text)
{
    struct word word = next_word(text);
    const char *next = next_word(end_of(word)).text;
    uint64_t address;

    return word.width >= ADDRESS_WIDTH && parse_address(word, &address) &&
           (!*next || starts_other_field(next));
}

/* ADDRESS SYMBOL+0xOFFSET (MODULE) and no more, which is nearly every frame. */
static bool parse_plain(char *text, struct pmux_frame *frame)
{
    char *start = skip_blanks(text), *symbol = scan_address(start, &frame->address);
    uint64_t offset;

    if (symbol == start || symbol - start > ADDRESS_WIDTH || *symbol++ != ' ')
        return false;

    char *plus = strchr(symbol, '+');
    if (!plus || plus == symbol || plus[1] != '0' || plus[2] != 'x' ||
        (*text != '\t' && memchr(symbol, ' ', (size_t)(plus - symbol))) || *symbol == ' ')
        return false;

    char *module = scan_address(plus + strlen("+0x"), &offset);
    char *close = module[0] == ' ' && module[1] == '(' ? strchr(module, ')') : NULL;
    if (!close || close[1])
        return false;
    *plus = *close = '\0';
    frame->function = symbol;
    frame->module = module + strlen(" (");
    return true;
}

enum frame_kind frame_parse(char *text, struct pmux_frame *frame)
{
    *frame = (struct pmux_frame){0};
    if (parse_plain(text, frame))
        return FRAME_WHOLE;

    struct word word = next_word(text);
    if (!parse_address(word, &frame->address))
        return FRAME_NONE;
    if (*text != '\t')
        parse_address(word = find_address(text), &frame->address);
    text = trim(end_of(word));

    char *offset = strstr(text, "+0x"), *open, *end, *rest;
    if (offset) {
        end = offset;
        rest = offset + strlen("+0x") + strspn(offset + strlen("+0x"), DIGITS "abcdef");
        open = rest[0] == ' ' && rest[1] == '(' ? rest + 1 : NULL;
    } else {
        open = find_module(text);
        end = rest = open ? open : find_other_field(text);
    }

    char *close = open ? find_close(open) : NULL;
    if (close) {
        frame->module = open + 1;
        rest = close + 1;
    }

    bool is_whole = !*rest || is_other_field(rest + strspn(rest, BLANKS)) || is_lone_number(rest);
    if (close)
        *close = '\0';
    while (end > text && end[-1] == ' ')
        end--;
    frame->function = end > text ? text : NULL;
    if (end > text)
        *end = '\0';
    return is_whole ? FRAME_WHOLE : FRAME_DAMAGED;
}

bool starts_with_address(char *text)
{
    uint64_t address;

    return parse_address(next_word(text), &address);
}

bool is_stack_line(char *text)
{
    uint64_t address;

    if (*text != '\t')
        return false;

    char *start = skip_blanks(text), *end = scan_address(start, &address);
    return end > start && end - text == 1 + ADDRESS_WIDTH && (!*end || *end == ' ');
}

bool source_parse(char *text, const char **source, bool *is_inlined)
{
    static const char mark[] = " (" INLINED ")";
    size_t length = strlen(text);

    *is_inlined = length > strlen(mark) && !strcmp(text + length - strlen(mark), mark);
    if (*is_inlined)
        text[length -= strlen(mark)] = '\0';

    const char *colon = strrchr(text, ':');
    *source = NULL;
    if (text[length - 1] == ']')
        return strchr(text, '[') != NULL;
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, DIGITS)])
        return false;
    if (colon > text && strncmp(text, "??", 2) != 0)
        *source = text;
    return true;
}
