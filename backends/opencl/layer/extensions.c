/* A function that the program gets by its name is the driver's own, so its work passes the layer
 * by. Programs look up many that they never call. So each that enqueues work is handed out behind a
 * stub, which says at its first call that the records will have gaps. */
#include "backends/opencl/layer/layer.h"

#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>

/* These functions take only integers and pointers, at most this many, and Linux's calling
 * conventions let a function be passed more than it takes. */
#define PARAMETERS                                                                                 \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g,     \
        uintptr_t h, uintptr_t i, uintptr_t j, uintptr_t k, uintptr_t l, uintptr_t m, uintptr_t n
typedef uintptr_t any_function(PARAMETERS);

#define EIGHT(X, high)                                                                             \
    X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
#define EACH_STUB(X) EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03)
enum { STUB_COUNT = 040 };

static struct extension {
    any_function *function;
    char name[64];
    atomic_bool was_called;
} extensions[STUB_COUNT];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void tell_unseen(const char *name)
{
    char why[192];

    snprintf(why, sizeof why,
             "the work of %.64s cannot be traced, since it bypasses OpenCL's layers", name);
    channel_tell_unseen(why);
}

static any_function *enter(struct extension *extension)
{
    if (!extension->was_called && call_begin() && !atomic_exchange(&extension->was_called, true))
        tell_unseen(extension->name);
    return extension->function;
}

/* The words past the caller's arguments are its own stack, which a sanitizer would object to. */
#define DEFINE_STUB(number)                                                                        \
    __attribute__((no_sanitize("address"))) static uintptr_t stub_##number(PARAMETERS)             \
    {                                                                                              \
        return enter(&extensions[number])(a, b, c, d, e, f, g, h, i, j, k, l, m, n);               \
    }
EACH_STUB(DEFINE_STUB)

static bool enqueues_work(const char *name)
{
    return fnmatch("clEnqueue*", name, 0) == 0 &&
           fnmatch("*@(Acquire|Release|Semaphore|Advise|Free|Marker|Barrier)*", name,
                   FNM_EXTMATCH) != 0;
}

static void *behind_stub(const char *name, void *address)
{
#define NAME_STUB(number) stub_##number,
    static any_function *const stubs[STUB_COUNT] = {EACH_STUB(NAME_STUB)};
    any_function *function = (any_function *)address;
    size_t at = 0;

    if (!address || !enqueues_work(name))
        return address;
    pthread_mutex_lock(&lock);
    while (at < STUB_COUNT && extensions[at].function && extensions[at].function != function)
        at++;
    if (at < STUB_COUNT && !extensions[at].function) {
        extensions[at].function = function;
        snprintf(extensions[at].name, sizeof extensions[at].name, "%s", name);
    }
    pthread_mutex_unlock(&lock);
    if (at < STUB_COUNT)
        return (void *)stubs[at];
    tell_unseen(name);
    return address;
}

static void *find_function(const char *name)
{
    return behind_stub(name, below.clGetExtensionFunctionAddress(name));
}

static void *find_function_of(cl_platform_id platform, const char *name)
{
    return behind_stub(name, below.clGetExtensionFunctionAddressForPlatform(platform, name));
}

void extensions_install(cl_icd_dispatch *table)
{
    table->clGetExtensionFunctionAddress = find_function;
    table->clGetExtensionFunctionAddressForPlatform = find_function_of;
}
