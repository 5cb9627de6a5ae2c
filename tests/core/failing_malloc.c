/* Preloaded, it fails allocation number FAIL_AT. At exit it writes to the file FAIL_REPORT how many
 * were asked for, and how many are not freed. libyaml and SQLite repeat a few allocations thousands
 * of times, so only one in a stride of their own gets a number. */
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

static struct library {
    const char *name;
    long stride;
    unsigned long start, size;
    atomic_long asked;
} libraries[] = {{.name = "libyaml", .stride = 23}, {.name = "libsqlite3", .stride = 7}, {0}};

static atomic_long asked, held;
static long fail_at;
static const char *report;

static int find_libraries(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (struct library *library = libraries; library->name; library++)
        for (int i = 0; i < module->dlpi_phnum && strstr(module->dlpi_name, library->name); i++)
            if (module->dlpi_phdr[i].p_flags & PF_X) {
                library->start = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
                library->size = module->dlpi_phdr[i].p_memsz;
            }
    return 0;
}

__attribute__((constructor)) static void begin(void)
{
    const char *number = getenv("FAIL_AT");

    fail_at = number ? strtol(number, NULL, 10) : 0;
    report = getenv("FAIL_REPORT");
    unsetenv("LD_PRELOAD");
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
    /* A module brings its libraries when it is loaded. */
    dl_iterate_phdr(find_libraries, NULL);
    for (struct library *library = libraries; library->name; library++)
        if ((unsigned long)caller - library->start < library->size &&
            ++library->asked % library->stride)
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
