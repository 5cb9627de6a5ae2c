/* Chooses the functions, calls and lines that fit the page, largest first, and writes them. */
#include "plugins/writers/html/code.h"

enum { FUNCTION_BYTES = 20, SUBTOTAL_BYTES = 24 }; /* about what each takes beside its texts */

static void write_events(const struct stack_tree *tree, struct texts *texts, struct buffer *out)
{
    FOR_EACH (root, tree->roots) {
        const char *name = stack_tree_frame(tree, *root)->function;

        data_add_text(out, root == tree->roots.items ? "\"events\":[[" : ",[", texts, name);
        data_add_u64(out, ",", stack_event_is_time(name));
        data_add_u64(out, ",", tree->nodes.items[*root].total);
        buffer_putc(out, ']');
    }
    buffer_putc(out, ']');
}

/* A holder comes before what it holds, since it is at least as large and was found earlier. Those
 * that do not fit keep the number of OTHER_FUNCTIONS. */
static void write_functions(struct code *code, struct texts *texts, struct buffer *out)
{
    size_t limit = texts->json.length + FUNCTION_BYTE_LIMIT, cost = 0;
    int count = FIRST_FUNCTION;

    buffer_puts(out, ",\"functions\":[");
    FOR_EACH (subtotal, code->subtotals[SUBTOTAL_FUNCTION].all) {
        struct function *function = &code->functions.items[subtotal->key.function];
        int holder =
            function->holder == NO_FUNCTION ? 0 : code->functions.items[function->holder].number;

        if (function->number != OTHER_FUNCTIONS) {
            cost += SUBTOTAL_BYTES;
        } else if (texts->json.length + cost < limit) {
            cost += FUNCTION_BYTES + SUBTOTAL_BYTES;
            function->number = count++;
            data_add_text(out, function->number == FIRST_FUNCTION ? "[" : ",[", texts,
                          function->name);
            data_add_text(out, ",", texts, function->module);
            data_add_u64(out, ",", (uint64_t)holder);
            buffer_putc(out, ']');
        }
    }
    data_add_u64(out, "],\"functionsLeftOut\":", code->functions.count - (size_t)count);
}

static uint64_t number_of(const struct code *code, int function)
{
    return (uint64_t)code->functions.items[function].number;
}

static void write_subtotal(const struct code *code, enum subtotal_kind kind,
                           const struct subtotal *subtotal, struct texts *texts, struct buffer *out)
{
    data_add_u64(out, "[", (uint64_t)subtotal->key.event);
    data_add_u64(out, ",", number_of(code, subtotal->key.function));
    data_add_u64(out, ",", subtotal->total);
    data_add_u64(out, ",",
                 kind == SUBTOTAL_CALL ? number_of(code, subtotal->key.other) : subtotal->self);
    if (kind == SUBTOTAL_LINE) {
        data_add_text(out, ",", texts, code->places.items[subtotal->key.other]->source);
        data_add_text(out, ",", texts, code->places.items[subtotal->key.other]->path);
    }
    buffer_putc(out, ']');
}

/* Gives how many it has been through. */
static size_t write_subtotals(const struct code *code, enum subtotal_kind kind, struct texts *texts,
                              struct buffer *out)
{
    static const struct {
        const char *key;
        size_t count, bytes;
    } parts[] = {[SUBTOTAL_FUNCTION] = {"weights", SIZE_MAX, SIZE_MAX},
                 [SUBTOTAL_CALL] = {"calls", CALL_LIMIT, SIZE_MAX},
                 [SUBTOTAL_LINE] = {"lines", LINE_LIMIT, LINE_BYTE_LIMIT}};
    const struct subtotals *subtotals = &code->subtotals[kind];
    size_t start = out->length + texts->json.length, written = 0, at = 0;

    buffer_printf(out, ",\"%s\":[", parts[kind].key);
    for (; at < subtotals->all.count && written < parts[kind].count &&
           out->length + texts->json.length - start < parts[kind].bytes;
         at++) {
        const struct subtotal *subtotal = &subtotals->all.items[at];

        if (number_of(code, subtotal->key.function) == OTHER_FUNCTIONS ||
            (kind == SUBTOTAL_CALL && number_of(code, subtotal->key.other) == OTHER_FUNCTIONS))
            continue;
        buffer_puts(out, written++ ? "," : "");
        write_subtotal(code, kind, subtotal, texts, out);
    }
    buffer_printf(out, "],\"%sLeftOut\":%zu", parts[kind].key, subtotals->all.count - written);
    return at;
}

void code_write(const struct stack_tree *tree, bool with_source, struct texts *texts,
                struct buffer *out)
{
    struct code code = {.tree = tree};
    size_t line_count;

    if (!tree->roots.count)
        return;
    if (code_add_up(&code)) {
        buffer_puts(out, ",\"code\":{");
        write_events(tree, texts, out);
        write_functions(&code, texts, out);
        write_subtotals(&code, SUBTOTAL_FUNCTION, texts, out);
        write_subtotals(&code, SUBTOTAL_CALL, texts, out);
        line_count = write_subtotals(&code, SUBTOTAL_LINE, texts, out);
        code_write_stacks(&code, out);
        if (with_source)
            code_write_sources(&code, line_count, texts, out);
        buffer_putc(out, '}');
    } else {
        out->failed = true;
    }
    code_free(&code);
}
