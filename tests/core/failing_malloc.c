/* Preloaded, it fails allocation number FAIL_AT. At exit it writes to the file FAIL_REPORT how many
 * were asked for, and how many are not freed. libyaml repeats a few allocations thousands of times,
 * so only one in YAML_STRIDE of its own gets a number. */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void __libc_free(void *block);
void __libc_freeres(void);

enum { YAML_STRIDE = 23 };

static atomic_long asked, held, asked_by_yaml;
static unsigned long yaml_start, yaml_size;
static long fail_at;
static const char *report;

static int find_yaml(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < module->dlpi_phnum && strstr(module->dlpi_name, "libyaml"); i++)
        if (module->dlpi_phdr[i].p_flags & PF_X) {
            yaml_start = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
            yaml_size = module->dlpi_phdr[i].p_memsz;
        }
    return 0;
}

__attribute__((constructor)) static void begin(void)
{
    const char *number = getenv("FAIL_AT");

    fail_at = number ? strtol(number, NULL, 10) : 0;
    report = getenv("FAIL_REPORT");
    unsetenv("LD_PRELOAD");
    dl_iterate_phdr(find_yaml, NULL);
    asked = 0;
}

__attribute__((destructor)) static void end(void)
{
    int file = open(report, O_WRONLY | O_CREAT | O_TRUNC, 0600);

    fail_at = 0;
    __libc_freeres();
    dprintf(file, "%ld %ld\n", (long)asked, (long)held);
}

static int fails(const void *caller)
{
    if ((unsigned long)caller - yaml_start < yaml_size && ++asked_by_yaml % YAML_STRIDE)
        return 0;
    if (++asked != fail_at)
        return 0;
    errno = ENOMEM;
    return 1;
}

/* A block that counts as held ends in this. */
static const unsigned long MARK = 0x68656c6468656c64;

static unsigned long *mark_of(void *block)
{
    return (unsigned long *)((char *)block + malloc_usable_size(block)) - 1;
}

/* The dynamic linker keeps memory for each library, and a failure can change which are loaded. */
static void *hold(void *block, const void *caller)
{
    enum { LINKER_SIZE = 1 << 18 };

    if (block && (unsigned long)caller - getauxval(AT_BASE) >= LINKER_SIZE) {
        *mark_of(block) = MARK;
        held++;
    }
    return block;
}

static void *release(void *block)
{
    if (block && *mark_of(block) == MARK) {
        *mark_of(block) = 0;
        held--;
    }
    return block;
}

void *malloc(size_t size)
{
    return fails(__builtin_return_address(0))
               ? NULL
               : hold(__libc_malloc(size + sizeof MARK), __builtin_return_address(0));
}

void *calloc(size_t count, size_t size)
{
    return fails(__builtin_return_address(0))
               ? NULL
               : hold(__libc_calloc(1, count * size + sizeof MARK), __builtin_return_address(0));
}

void *realloc(void *old, size_t size)
{
    return fails(__builtin_return_address(0))
               ? NULL
               : hold(__libc_realloc(release(old), size + sizeof MARK),
                      __builtin_return_address(0));
}

void free(void *block)
{
    __libc_free(release(block));
}
