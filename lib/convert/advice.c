#include "lib/convert/advice.h"

#include "lib/support/array.h"
#include "lib/support/name.h"

#include <strings.h>

#define PERF_PREFIX "tma_"

enum { NAME_COUNT = 3 };

static const struct {
    const char *names[NAME_COUNT]; /* as the generations have called it */
    const char *text;
} advice[] = {
    {{"ICache_Misses"},
     "Make the hot code smaller and keep it together: use profile-guided optimization, and inline "
     "and unroll less."},
    {{"ITLB_Misses"},
     "Put hot functions next to each other, or map the program's code with huge pages."},
    {{"Branch_Resteers"},
     "Fetch keeps starting over. Cut mispredicted branches first, then lay hot paths out so that "
     "they fall through."},
    {{"Unknown_Branches"},
     "There are more branches than the predictor remembers. Shrink the hot code with "
     "profile-guided optimization."},
    {{"MS_Switches"},
     "Take microcoded instructions, such as short string moves, out of hot loops."},
    {{"LCP"}, "Avoid instructions with 16-bit immediates: use 32-bit variables in hot code."},
    {{"DSB_Switches"},
     "Keep each hot loop small enough to stay in the operation cache, and unroll less."},
    {{"MITE"},
     "Hot code is decoded again and again. Shrink it to fit the operation cache, and align its "
     "loops."},
    {{"L1_Bound"},
     "Loads wait although they hit the first cache. Keep values in registers, and shorten chains "
     "of dependent loads."},
    {{"DTLB_Load"},
     "Use huge pages, or touch fewer pages at a time by keeping related data together."},
    {{"DTLB_Store"}, "Use huge pages, or write to fewer pages at a time."},
    {{"Store_Fwd_Blk"},
     "Read data back with the size and alignment that it was just written with."},
    {{"Lock_Latency"}, "Use fewer atomic operations: count in each thread and combine at the end."},
    {{"Split_Loads"}, "Align the data, so that no load crosses a cache line."},
    {{"Split_Stores"}, "Align the data, so that no store crosses a cache line."},
    {{"4K_Aliasing"},
     "Shift the arrays against each other, so that what is read and written is not a multiple of 4 "
     "KiB apart."},
    {{"FB_Full"},
     "Too many misses are under way at once. Walk fewer arrays in each loop, and prefetch less."},
    {{"L2_Bound"}, "Work in blocks that fit the first cache, or make the data smaller."},
    {{"L3_Bound"},
     "Work in blocks that fit the second cache, and keep threads off each other's data."},
    {{"Contested_Accesses"},
     "Threads write to the same cache lines. Give each its own data, padded to a line."},
    {{"False_Sharing"}, "Pad what different threads write, so that each has its own cache line."},
    {{"Data_Sharing"},
     "Let the thread that produces data use it too, or hand it over in larger batches."},
    {{"DRAM_Bound", "L3_Miss_Bound"},
     "The data comes from memory. Make it smaller, visit it in order, and reuse each block while "
     "it is cached."},
    {{"MEM_Bandwidth"},
     "Move fewer bytes: use smaller types, fuse passes over the same arrays, and spread threads "
     "over all sockets."},
    {{"MEM_Latency"},
     "Replace chains of pointers with arrays, prefetch ahead, or interleave several independent "
     "look-ups."},
    {{"Remote_MEM", "Remote_DRAM", "Remote_Cache"},
     "Pin the threads, and let each be the first to touch the memory that it will use."},
    {{"Store_Bound"},
     "Write less, and in order. Give large outputs that are not read again non-temporal stores."},
    {{"Divider"}, "Multiply by a reciprocal, divide by constants, or use narrower types."},
    {{"Serializing_Operation"},
     "Look for spin loops, fences and instructions such as cpuid in hot code."},
    {{"Slow_Pause"}, "Threads spin while they wait. Balance their work, or let them sleep sooner."},
    {{"Ports_Utilized_3m"}, "The execution units are busy. Vectorize, or do less work."},
    {{"Ports_Utilization"},
     "Each operation waits for the one before. Use several accumulators, or interleave independent "
     "work."},
    {{"Mixing_Vectors"},
     "Do not mix SSE and AVX code: compile all hot code for one instruction set."},
    {{"X87_Use"}, "Avoid long double, and compile for SSE or AVX arithmetic."},
    {{"FP_Scalar"}, "Vectorize the loop. The compiler's optimization report says what stops it."},
    {{"FP_Vector_128b"}, "Compile for wider vectors, as with -march=native."},
    {{"Memory_Operations"},
     "Keep values in registers; `restrict` lets the compiler leave out repeated loads."},
    {{"Nop_Instructions"},
     "Align fewer loops and functions, and look for padding left by tracing."},
    {{"FP_Assists"},
     "Denormal numbers are slow. Set flush-to-zero, or scale the data away from them."},
    {{"Page_Faults"},
     "Reuse memory instead of freeing it, touch it in advance, or use huge pages."},
};

const char *advice_for_node(const char *name)
{
    if (strncasecmp(name, PERF_PREFIX, sizeof PERF_PREFIX - 1) == 0)
        name += sizeof PERF_PREFIX - 1;
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        for (size_t n = 0; n < NAME_COUNT && advice[i].names[n]; n++)
            if (name_equal(name, advice[i].names[n]))
                return advice[i].text;
    return NULL;
}
