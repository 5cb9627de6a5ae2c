/* An OpenCL program that performs its arguments in turn:
 *
 *   launch N    N short kernels, with no events, on a queue without profiling
 *   timed N     N long kernels on a profiling queue; prints their own nanoseconds
 *   kernels MS  copies MS  host MS    keeps doing that for so long
 *   region N    launch N inside the region "marked"
 *   tiny N      N short kernels, with one wait at the end
 *   reads N     N short kernels, each followed by a blocking read
 *   steps N     N short kernels, each after 20 ms of the host's work
 *   buffers N   N short kernels, each after making and releasing a buffer of 16 MiB
 *   lookup -    gets the functions of command buffers; prints "none" if the driver has none
 *   replay N    runs a command buffer N times
 *   begin NAME  end NAME    a region
 *   device N    moves to another device
 *   exit N
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pmux/pmux.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BYTES = 16 << 20 };

static const char *source = "kernel void advance(global uint *x, uint turns) {"
                            "  uint v = x[0];"
                            "  for (uint i = 0; i < turns; i++) v = v * 1664525 + (v >> 7) + 1;"
                            "  x[0] = v; }";

static cl_platform_id platform;
static cl_context context;
static cl_command_queue plain, profiling;
static cl_kernel kernel;
static cl_mem memory;
static cl_uint block[BYTES / sizeof(cl_uint)];

static void check(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", status);
        exit(99);
    }
}

static void use_device(long number)
{
    cl_device_id devices[8];
    cl_program program;
    cl_int status;

    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 8, devices, NULL));
    context = clCreateContext(NULL, 1, &devices[number], NULL, NULL, &status);
    plain = clCreateCommandQueue(context, devices[number], 0, &status);
    profiling = clCreateCommandQueue(context, devices[number], CL_QUEUE_PROFILING_ENABLE, &status);
    program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    kernel = clCreateKernel(program, "advance", &status);
    memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, block, &status);
    check(clSetKernelArg(kernel, 0, sizeof memory, &memory));
}

static void launch(cl_command_queue queue, cl_uint turns, cl_event *event)
{
    check(clSetKernelArg(kernel, 1, sizeof turns, &turns));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, event));
}

static void launch_short(long count)
{
    for (long i = 1; i <= count; i++) {
        launch(plain, 1, NULL);
        if (i % 1000 == 0 || i == count)
            check(clFinish(plain));
    }
}

static void launch_timed(long count)
{
    cl_ulong total = 0, start, end;
    cl_event event;

    while (count--) {
        launch(profiling, 1000000, &event);
        check(clWaitForEvents(1, &event));
        check(
            clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
        check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
        check(clReleaseEvent(event));
        total += end - start;
    }
    printf("%lu\n", (unsigned long)total);
}

static long now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void keep_busy(const char *with, long ms)
{
    for (long end = now_ms() + ms; now_ms() < end; check(clFinish(plain)))
        if (strcmp(with, "kernels") == 0)
            launch(plain, 5000000, NULL);
        else if (strcmp(with, "copies") == 0)
            check(clEnqueueWriteBuffer(plain, memory, CL_TRUE, 0, BYTES, block, 0, NULL, NULL));
}

static void read_result(void)
{
    check(clEnqueueReadBuffer(plain, memory, CL_TRUE, 0, sizeof *block, block, 0, NULL, NULL));
}

static bool stall_the_device(const char *with, long count)
{
    bool reads = strcmp(with, "reads") == 0, steps = strcmp(with, "steps") == 0;

    if (!reads && !steps && strcmp(with, "buffers") != 0)
        return false;
    while (count--) {
        if (steps)
            nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        else if (!reads)
            check(clReleaseMemObject(
                clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, block, NULL)));
        launch(plain, 1, NULL);
        if (reads)
            read_result();
        else
            check(clFlush(plain));
    }
    check(clFinish(plain));
    return true;
}

/* The extension is provisional, so its declarations differ between releases of the headers. */
static void replay(long count)
{
    void *(*create)(cl_uint, cl_command_queue *, void *, cl_int *) =
        clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandBufferKHR");
    cl_int (*finalize)(void *) =
        clGetExtensionFunctionAddressForPlatform(platform, "clFinalizeCommandBufferKHR");
    cl_int (*enqueue)(cl_uint, void *, void *, cl_uint, void *, void *) =
        clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueCommandBufferKHR");
    void *commands;

    if (!create || !finalize || !enqueue) {
        puts("none");
        return;
    }
    check(finalize(commands = create(1, &plain, NULL, NULL)));
    for (; count > 0; count--, check(clFinish(plain)))
        check(enqueue(0, NULL, commands, 0, NULL, NULL));
}

int main(int argc, char **argv)
{
    cl_command_queue_properties properties;
    long status = 0;

    use_device(0);
    for (char **word = argv + 1; word + 1 < argv + argc; word += 2) {
        long number = strtol(word[1], NULL, 10);

        if (strcmp(*word, "launch") == 0) {
            launch_short(number);
        } else if (strcmp(*word, "region") == 0) {
            pmux_begin("marked");
            launch_short(number);
            pmux_end("marked");
        } else if (strcmp(*word, "timed") == 0) {
            launch_timed(number);
        } else if (strcmp(*word, "device") == 0) {
            use_device(number);
        } else if (strcmp(*word, "exit") == 0) {
            status = number;
        } else if (strcmp(*word, "tiny") == 0) {
            while (number--)
                launch(plain, 1, NULL);
            check(clFinish(plain));
        } else if (strcmp(*word, "begin") == 0) {
            pmux_begin(word[1]);
        } else if (strcmp(*word, "end") == 0) {
            pmux_end(word[1]);
        } else if (strcmp(*word, "lookup") == 0 || strcmp(*word, "replay") == 0) {
            replay(number);
        } else if (!stall_the_device(*word, number)) {
            keep_busy(*word, number);
        }
    }
    check(clGetCommandQueueInfo(plain, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
    read_result();
    printf("result %u, properties %lu\n", block[0], (unsigned long)properties);
    return (int)status;
}
