/* pack_yaml OUTPUT FILE...
 * A tool of the build: writes the files' trees as the C table of lib/support/yaml_packed.h. */
#include "lib/support/buffer.h"
#include "lib/support/yaml_packed.h"

#include <stdio.h>
#include <string.h>

struct packer {
    struct buffer text, nodes, files;
    size_t node_count, file_count;
};

static size_t add_text(struct packer *packer, const char *text, size_t length)
{
    size_t offset = packer->text.length;

    buffer_add(&packer->text, text, length + 1);
    return offset;
}

static void add_node(struct packer *packer, const struct yaml_node *node)
{
    size_t text = node->text ? add_text(packer, node->text, strlen(node->text)) : 0;

    buffer_printf(&packer->nodes, "{%zu, %u, %u, %u, %u},\n", text, node->line, node->column,
                  node->count, node->kind);
    packer->node_count++;
    YAML_EACH (child, node) {
        if (child->key)
            add_node(packer, child->key);
        add_node(packer, child);
    }
}

static int add_file(struct packer *packer, const char *path, struct pmux_error *error)
{
    struct yaml_file file = {0};
    int rc = yaml_tree_load(&file, path, error);

    if (rc == 0 && file.root) {
        size_t source = add_text(packer, file.text, file.length), first = packer->node_count;

        add_node(packer, file.root);
        buffer_printf(&packer->files, "{%zu, %zu, %zu, %zu},\n", source, file.length, first,
                      packer->node_count - first);
        packer->file_count++;
    }
    arena_free(&file.memory);
    return rc;
}

static int write_table(struct packer *packer, const char *path, struct pmux_error *error)
{
    const char *nodes = buffer_text(&packer->nodes), *files = buffer_text(&packer->files);
    FILE *out;

    if (packer->text.failed || packer->nodes.failed || packer->files.failed)
        return fail_memory(error);
    if (!(out = fopen(path, "we")))
        return fail_errno(error, "%s", path);
    fputs("#include \"lib/support/yaml_packed.h\"\nstatic const char text[] = \"", out);
    for (size_t i = 0; i < packer->text.length; i++)
        fprintf(out, "\\%03o%s", (unsigned char)packer->text.data[i], i % 32 == 31 ? "\"\n\"" : "");
    fprintf(out,
            "\";\nstatic const struct yaml_packed_node nodes[] = {\n%s};\n"
            "static const struct yaml_packed_file files[] = {\n%s};\n"
            "const struct yaml_packed packed_configs = {text, nodes, files, %zu};\n",
            nodes, files, packer->file_count);
    return (ferror(out) | fclose(out)) ? fail_errno(error, "%s", path) : 0;
}

int main(int argc, char **argv)
{
    struct packer packer = {0};
    struct pmux_error error;
    int rc = argc > 2 ? 0 : fail(&error, -EINVAL, "usage: pack_yaml OUTPUT FILE...");

    for (int i = 2; i < argc && rc == 0; i++)
        rc = add_file(&packer, argv[i], &error);
    if (rc == 0)
        rc = write_table(&packer, argv[1], &error);
    if (rc < 0)
        fprintf(stderr, "%s\n", error.message);
    buffer_free(&packer.text);
    buffer_free(&packer.nodes);
    buffer_free(&packer.files);
    return rc < 0;
}
