/* Runs one line of `targets`, given as FUZZ_LINE, on each of libFuzzer's inputs. */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

enum { WORD_LIMIT = 32 };

static char *words[WORD_LIMIT];
static int word_count;

static void run_commands(char *input)
{
    char *argv[WORD_LIMIT + 1];
    int argc = 0;

    for (int i = 2; i <= word_count; i++) {
        if (i < word_count && strcmp(words[i], ";") != 0) {
            argv[argc++] = strcmp(words[i], "@") == 0 ? input : words[i];
            continue;
        }
        argv[argc] = NULL;
        if (command_run(argc, argv) != 0)
            return;
        argc = 0;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    FILE *file = fopen(words[1], "w");

    if (!text || !file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    run_commands(text);
    free(text);
    return 0;
}

/* A first run loads the plugins, since libFuzzer follows only those that it starts with. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    char *line = getenv("FUZZ_LINE"), *word;

    (void)argc, (void)argv;
    while (word_count < WORD_LIMIT && (word = strsep(&line, " ")))
        if (*word)
            words[word_count++] = word;
    run_commands("cycles > 1");
    return 0;
}
