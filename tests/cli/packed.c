/* The YAML that the build parsed is what libyaml gives, and stands only for its very source. */
#include "cli/pack/packed.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static struct yaml_file parse(const char *text, size_t length, const struct yaml_packed *table)
{
    struct yaml_file file = {.path = "a.yaml", .text = text, .length = length};
    struct pmux_error error;

    yaml_packed_use(table);
    cr_assert_eq(yaml_tree_parse(&file, &error), 0, "%s", error.message);
    return file;
}

static void assert_same(const struct yaml_node *a, const struct yaml_node *b)
{
    for (; a && b; a = a->next, b = b->next) {
        cr_assert(a->kind == b->kind && a->count == b->count && a->line == b->line &&
                  a->column == b->column && !a->text == !b->text);
        if (a->text)
            cr_assert_str_eq(a->text, b->text);
        assert_same(a->key, b->key);
        assert_same(a->first, b->first);
    }
    cr_assert(!a && !b);
}

static bool is_from_table(const struct yaml_file *file)
{
    const struct yaml_packed_file *last = &packed_configs.files[packed_configs.file_count - 1];
    const struct yaml_node *leaf = file->root;

    while (!leaf->text)
        leaf = leaf->first;
    return (uintptr_t)leaf->text - (uintptr_t)packed_configs.text <
           last->source + 2 * (uintptr_t)last->length;
}

Test(packed, every_tree_is_the_parsed_one)
{
    cr_assert_gt(packed_configs.file_count, 5);
    for (size_t i = 0; i < packed_configs.file_count; i++) {
        const struct yaml_packed_file *known = &packed_configs.files[i];
        const char *source = packed_configs.text + known->source;
        struct yaml_file parsed = parse(source, known->length, NULL);
        struct yaml_file unpacked = parse(source, known->length, &packed_configs);

        cr_assert(is_from_table(&unpacked) && !is_from_table(&parsed));
        assert_same(parsed.root, unpacked.root);
        arena_free(&parsed.memory);
        arena_free(&unpacked.memory);
    }
}

Test(packed, an_edit_that_keeps_the_length_is_read)
{
    const struct yaml_packed_file *known = packed_configs.files;
    char *source = strdup(packed_configs.text + known->source);
    struct yaml_file edited;

    strstr(source, "linux")[0] = 'L';
    edited = parse(source, known->length, &packed_configs);
    cr_assert(!is_from_table(&edited));
    arena_free(&edited.memory);
    free(source);
}
