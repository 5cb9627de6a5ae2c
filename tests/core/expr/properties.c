/* Random formulas, against a plain recursive evaluation. A failure names its seed. */
#include "lib/support/buffer.h"
#include "tests/core/expr/engine.h"
#include "tests/core/support/random.h"

#include <math.h>

enum { SEEDS = 150, FORMULAS = 12, DEPTH = 4 };

enum kind { IF, OR, AND, LESS, AT_LEAST, PLUS, MINUS, TIMES, OVER, NEGATE, MAX, INPUT, NUMBER };

static const struct {
    const char *symbol;
    int binding;
} grammar[] = {[IF] = {"if", 0},       [OR] = {"or", 1},    [AND] = {"and", 2}, [LESS] = {"<", 3},
               [AT_LEAST] = {">=", 3}, [PLUS] = {"+", 4},   [MINUS] = {"-", 4}, [TIMES] = {"*", 5},
               [OVER] = {"/", 5},      [NEGATE] = {"-", 6}, [MAX] = {"max", 7}, [INPUT] = {"", 7},
               [NUMBER] = {"", 7}};

struct tree {
    enum kind kind;
    unsigned leaf;
    const struct tree *first, *second, *condition;
};

TestSuite(properties, .fini = engine_reset);

static const struct tree *grow(uint64_t *state, unsigned depth)
{
    struct tree *tree = ARENA_NEW(&engine.memory, struct tree, 1);

    tree->kind = depth ? random_below(state, NUMBER + 1) : INPUT + !random_below(state, 4);
    tree->leaf = random_below(state, INPUT_COUNT);
    if (tree->kind < INPUT) {
        tree->first = grow(state, depth - 1);
        tree->second = grow(state, depth - 1);
    }
    if (tree->kind == IF)
        tree->condition = grow(state, depth - 1);
    return tree;
}

/* Writes only the brackets that the manual's table of precedence calls for. */
static void print(const struct tree *tree, int context, struct buffer *out)
{
    int binding = grammar[tree->kind].binding;

    buffer_puts(out, binding < context ? "(" : "");
    if (tree->kind >= INPUT) {
        buffer_printf(out, "%c", (tree->kind == INPUT ? 'a' : '0') + (int)tree->leaf);
    } else if (tree->kind == NEGATE) {
        buffer_puts(out, "-");
        print(tree->first, binding, out);
    } else if (tree->kind == MAX) {
        buffer_puts(out, "max(");
        print(tree->first, 0, out);
        buffer_puts(out, ", ");
        print(tree->second, 0, out);
        buffer_puts(out, ")");
    } else if (tree->kind == IF) {
        print(tree->first, 1, out);
        buffer_puts(out, " if ");
        print(tree->condition, 1, out);
        buffer_puts(out, " else ");
        print(tree->second, 0, out);
    } else {
        print(tree->first, binding + (tree->kind == LESS || tree->kind == AT_LEAST), out);
        buffer_printf(out, " %s ", grammar[tree->kind].symbol);
        print(tree->second, binding + 1, out);
    }
    buffer_puts(out, binding < context ? ")" : "");
}

static struct cell expect(const struct tree *tree, const struct cell *inputs)
{
    if (tree->kind == NUMBER)
        return (struct cell){tree->leaf, QUALITY_MEASURED};
    if (tree->kind == INPUT)
        return inputs[tree->leaf];

    struct cell a = expect(tree->first, inputs), b = expect(tree->second, inputs);
    if (tree->kind == NEGATE)
        return (struct cell){-a.value, a.quality};
    if (tree->kind == IF) {
        struct cell condition = expect(tree->condition, inputs);
        struct cell taken = condition.value != 0 ? a : b;

        return (struct cell){taken.value, quality_worst(condition.quality, taken.quality)};
    }

    quality worst = quality_worst(a.quality, b.quality);
    if (tree->kind == OR || tree->kind == AND) {
        bool deciding = tree->kind == OR;

        if (quality_has_value(a.quality) && (a.value != 0) == deciding)
            return (struct cell){deciding, a.quality};
        if (quality_has_value(b.quality) && (b.value != 0) == deciding)
            return (struct cell){deciding, b.quality};
        return (struct cell){!deciding, worst};
    }

    const double values[] = {
        [LESS] = a.value < b.value,    [AT_LEAST] = a.value >= b.value, [PLUS] = a.value + b.value,
        [MINUS] = a.value - b.value,   [TIMES] = a.value * b.value,     [OVER] = a.value / b.value,
        [MAX] = fmax(a.value, b.value)};
    return (struct cell){values[tree->kind], isfinite(values[tree->kind]) ? worst : QUALITY_FAILED};
}

struct trial {
    const struct tree *trees[FORMULAS];
    const char *texts[FORMULAS];
};

static struct trial draw(uint64_t seed)
{
    static const quality qualities[] = {
        0, 0, 0, 0, QUALITY_ESTIMATED, QUALITY_SUSPECT, QUALITY_FAILED};
    struct trial trial;

    engine_reset();
    for (size_t row = 0; row < PROGRAM_ROWS; row++)
        for (size_t i = 0; i < INPUT_COUNT; i++) {
            engine.inputs[row][i].value = (random_below(&seed, 9) - 3.0) / 2;
            engine.inputs[row][i].quality = qualities[random_below(&seed, COUNT_OF(qualities))];
        }
    for (size_t i = 0; i < FORMULAS; i++) {
        struct buffer out = {0};

        print(trial.trees[i] = grow(&seed, DEPTH), 0, &out);
        trial.texts[i] = arena_strdup(&engine.memory, buffer_text(&out));
        buffer_free(&out);
    }
    return trial;
}

static void check(const struct trial *trial, size_t index, size_t row, struct cell got,
                  unsigned seed)
{
    struct cell wanted = expect(trial->trees[index], engine.inputs[row]);

    if (quality_status(got.quality) != quality_status(wanted.quality) ||
        (quality_has_value(got.quality) && got.value != wanted.value))
        cr_assert_fail("seed %u, row %zu: %s is %g (%x), not %g (%x)", seed, row,
                       trial->texts[index], got.value, got.quality, wanted.value, wanted.quality);
}

/* The formulas share nodes and reuse columns, as a report's do. */
Test(properties, one_program_of_many_formulas_gives_each_its_own_value)
{
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        struct trial trial = draw(seed);
        node_id outputs[FORMULAS];

        for (size_t i = 0; i < FORMULAS; i++)
            outputs[i] = engine_node(trial.texts[i]);
        engine_run(outputs, FORMULAS);
        for (size_t i = 0; i < FORMULAS; i++)
            for (size_t row = 0; row < PROGRAM_ROWS; row++)
                check(&trial, i, row, engine_output(i, row), seed);
    }
}

Test(properties, folding_constants_gives_what_running_gives)
{
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        struct trial trial = draw(seed);

        engine.folds = true;
        for (size_t i = 0; i < FORMULAS; i++)
            for (engine.folded_row = 0; engine.folded_row < 4; engine.folded_row++) {
                node_id id = engine_node(trial.texts[i]);
                const struct node *node = graph_node(&engine.graph, id);

                if (node->op != OP_CONSTANT)
                    cr_assert_fail("seed %u: %s is not folded", seed, trial.texts[i]);
                check(&trial, i, engine.folded_row, (struct cell){node->value, node->tag}, seed);
            }
    }
}

Test(properties, a_damaged_formula_compiles_or_is_refused_within_its_text)
{
    static const char marks[] = "()[],.`*-<!e0 v";
    unsigned refused = 0;

    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        struct trial trial = draw(seed);
        uint64_t state = seed;

        for (size_t i = 0; i < FORMULAS; i++) {
            char *damaged = arena_strdup(&engine.memory, trial.texts[i]);
            size_t at = random_below(&state, (unsigned)strlen(damaged));
            struct vector value;
            int rc;

            damaged[at] = marks[random_below(&state, sizeof marks)];
            rc = engine_compile(damaged, &value);
            refused += rc < 0;
            if ((rc != 0 && rc != -EINVAL) || engine.offset > strlen(damaged))
                cr_assert_fail("seed %u: %s gives %d at %zu", seed, damaged, rc, engine.offset);
        }
    }
    cr_expect_gt(refused, SEEDS * FORMULAS / 2);
}
