/* The calls that run a kernel or move memory. Each asks the driver for an event, whether or not the
 * program did, and describes the command only once the driver has accepted its arguments. */
#include "backends/opencl/layer/layer.h"

#include "lib/support/array.h"
#include "lib/support/clock.h"

#include <pthread.h>
#include <stdlib.h>

#define TO_DEVICE "host_to_device"
#define TO_HOST "device_to_host"
#define ON_DEVICE "device_to_device"

/* The last three parameters of most of these calls, and what the driver gets in their place. */
#define EVENTS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define OWN_EVENT wait_count, wait_list, command.is_traced ? &command.event : event

static struct command begin_command(void)
{
    const char *region = channel_current_region();
    uint64_t now_ns = clock_now_ns();

    return (struct command){
        .message = {.is = {.tid = channel_thread_id(), .launch_ns = now_ns}, .detail = region},
        .is_traced = channel_window_is_open(now_ns, region)};
}

static void follow(struct command *command, cl_command_queue queue, cl_event *event)
{
    command->returned_ns = clock_now_ns();
    if (event) {
        below.clRetainEvent(command->event);
        *event = command->event;
    }
    tracker_follow(queue, command);
}

/* `waited_in` is the function, if it blocked. */
static void follow_copy(struct command *command, cl_command_queue queue, cl_event *event,
                        const char *waited_in, const char *name, uint64_t bytes)
{
    if (!command->is_traced)
        return;
    command->message.is.kind = MESSAGE_COPY;
    command->message.is.bytes = bytes;
    command->message.name = name;
    /* A mapping that moves nothing is no copy. */
    if (bytes)
        follow(command, queue, event);
    else if (event)
        *event = command->event;
    else
        below.clReleaseEvent(command->event);
    if (waited_in) {
        tracker_collect();
        call_end(command->message.is.launch_ns, waited_in, PMUX_CALL_SYNCHRONIZES);
    }
}

/* The body of a function that has the parameters `queue` and EVENTS. */
#define COPY(name, blocking, bytes, function, ...)                                                 \
    struct command command = begin_command();                                                      \
    cl_int status = below.function(queue, __VA_ARGS__, OWN_EVENT);                                 \
                                                                                                   \
    if (status == CL_SUCCESS)                                                                      \
        follow_copy(&command, queue, event, (blocking) ? #function : NULL, name, bytes);           \
    return status

static uint64_t product(const size_t *sizes, cl_uint count)
{
    uint64_t result = sizes != NULL;

    for (cl_uint i = 0; sizes && i < count; i++)
        result *= sizes[i];
    return result;
}

static uint64_t image_bytes(cl_mem image, const size_t *region)
{
    size_t element = 0;

    below.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof element, &element, NULL);
    return element * product(region, 3);
}

/* ---- Kernels ---- */

static void follow_kernel(struct command *command, cl_command_queue queue, cl_event *event,
                          cl_kernel kernel, uint64_t grid, uint64_t workgroup)
{
    char usual[256] = "(unnamed)", *name = usual;
    size_t size = 0;

    if (!command->is_traced)
        return;
    if (kernel && below.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size) == 0 &&
        (size <= sizeof usual || (name = calloc(1, size))))
        below.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
    command->message.is.kind = MESSAGE_DISPATCH;
    command->message.is.grid = grid;
    command->message.is.workgroup = workgroup;
    command->message.name = !kernel ? "(native kernel)" : name ? name : usual;
    follow(command, queue, event);
    if (name != usual)
        free(name);
}

static cl_int run_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                        const size_t *offset, const size_t *global, const size_t *local, EVENTS)
{
    struct command command = begin_command();
    cl_int status =
        below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, OWN_EVENT);

    if (status == CL_SUCCESS)
        follow_kernel(&command, queue, event, kernel, product(global, dimensions),
                      product(local, dimensions));
    return status;
}

static cl_int run_task(cl_command_queue queue, cl_kernel kernel, EVENTS)
{
    struct command command = begin_command();
    cl_int status = below.clEnqueueTask(queue, kernel, OWN_EVENT);

    if (status == CL_SUCCESS)
        follow_kernel(&command, queue, event, kernel, 1, 1);
    return status;
}

static cl_int run_native(cl_command_queue queue, void (*function)(void *), void *arguments,
                         size_t size, cl_uint count, const cl_mem *objects, const void **places,
                         EVENTS)
{
    struct command command = begin_command();
    cl_int status = below.clEnqueueNativeKernel(queue, function, arguments, size, count, objects,
                                                places, OWN_EVENT);

    if (status == CL_SUCCESS)
        follow_kernel(&command, queue, event, NULL, 1, 1);
    return status;
}

/* ---- Buffers ---- */

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *data, EVENTS)
{
    COPY(TO_HOST, blocking, size, clEnqueueReadBuffer, buffer, blocking, offset, size, data);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *data, EVENTS)
{
    COPY(TO_DEVICE, blocking, size, clEnqueueWriteBuffer, buffer, blocking, offset, size, data);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t size, EVENTS)
{
    COPY(ON_DEVICE, false, size, clEnqueueCopyBuffer, from, to, from_offset, to_offset, size);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, EVENTS)
{
    COPY("fill", false, size, clEnqueueFillBuffer, buffer, pattern, pattern_size, offset, size);
}

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                             const size_t *origin, const size_t *host_origin, const size_t *region,
                             size_t row, size_t slice, size_t host_row, size_t host_slice,
                             void *data, EVENTS)
{
    COPY(TO_HOST, blocking, product(region, 3), clEnqueueReadBufferRect, buffer, blocking, origin,
         host_origin, region, row, slice, host_row, host_slice, data);
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                              const size_t *origin, const size_t *host_origin, const size_t *region,
                              size_t row, size_t slice, size_t host_row, size_t host_slice,
                              const void *data, EVENTS)
{
    COPY(TO_DEVICE, blocking, product(region, 3), clEnqueueWriteBufferRect, buffer, blocking,
         origin, host_origin, region, row, slice, host_row, host_slice, data);
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to,
                             const size_t *from_origin, const size_t *to_origin,
                             const size_t *region, size_t from_row, size_t from_slice,
                             size_t to_row, size_t to_slice, EVENTS)
{
    COPY(ON_DEVICE, false, product(region, 3), clEnqueueCopyBufferRect, from, to, from_origin,
         to_origin, region, from_row, from_slice, to_row, to_slice);
}

static uint64_t migrated_bytes(cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags)
{
    uint64_t total = 0;

    for (cl_uint i = 0; i < count && !(flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED); i++) {
        size_t size = 0;

        below.clGetMemObjectInfo(objects[i], CL_MEM_SIZE, sizeof size, &size, NULL);
        total += size;
    }
    return total;
}

static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                      cl_mem_migration_flags flags, EVENTS)
{
    COPY("migrate", false, migrated_bytes(count, objects, flags), clEnqueueMigrateMemObjects, count,
         objects, flags);
}

/* ---- Images ---- */

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                         const size_t *origin, const size_t *region, size_t row, size_t slice,
                         void *data, EVENTS)
{
    COPY(TO_HOST, blocking, image_bytes(image, region), clEnqueueReadImage, image, blocking, origin,
         region, row, slice, data);
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                          const size_t *origin, const size_t *region, size_t row, size_t slice,
                          const void *data, EVENTS)
{
    COPY(TO_DEVICE, blocking, image_bytes(image, region), clEnqueueWriteImage, image, blocking,
         origin, region, row, slice, data);
}

static cl_int copy_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                         const size_t *to_origin, const size_t *region, EVENTS)
{
    COPY(ON_DEVICE, false, image_bytes(from, region), clEnqueueCopyImage, from, to, from_origin,
         to_origin, region);
}

static cl_int image_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                              const size_t *origin, const size_t *region, size_t offset, EVENTS)
{
    COPY(ON_DEVICE, false, image_bytes(image, region), clEnqueueCopyImageToBuffer, image, buffer,
         origin, region, offset);
}

static cl_int buffer_to_image(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                              const size_t *origin, const size_t *region, EVENTS)
{
    COPY(ON_DEVICE, false, image_bytes(image, region), clEnqueueCopyBufferToImage, buffer, image,
         offset, origin, region);
}

static cl_int fill_image(cl_command_queue queue, cl_mem image, const void *color,
                         const size_t *origin, const size_t *region, EVENTS)
{
    COPY("fill", false, image_bytes(image, region), clEnqueueFillImage, image, color, origin,
         region);
}

/* ---- Mappings: a map brings bytes to the host, and an unmap takes written ones back ---- */

struct mapping {
    const void *address;
    uint64_t written;
};

static pthread_mutex_t mappings_lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY_OF(struct mapping) mappings;

static uint64_t note_map(const void *address, cl_map_flags flags, uint64_t bytes)
{
    pthread_mutex_lock(&mappings_lock);
    if (!ARRAY_PUSH(mappings, (struct mapping){address, flags == CL_MAP_READ ? 0 : bytes}))
        channel_count_lost(1);
    pthread_mutex_unlock(&mappings_lock);
    return flags & CL_MAP_WRITE_INVALIDATE_REGION ? 0 : bytes;
}

static uint64_t note_unmap(const void *address)
{
    uint64_t written = 0;

    pthread_mutex_lock(&mappings_lock);
    for (size_t i = mappings.count; i-- > 0;) {
        if (mappings.items[i].address == address) {
            written = mappings.items[i].written;
            mappings.items[i] = mappings.items[--mappings.count];
            break;
        }
    }
    pthread_mutex_unlock(&mappings_lock);
    return written;
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, EVENTS, cl_int *status)
{
    struct command command = begin_command();
    void *address =
        below.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, OWN_EVENT, status);

    if (address)
        follow_copy(&command, queue, event, blocking ? "clEnqueueMapBuffer" : NULL, "map",
                    note_map(address, flags, size));
    return address;
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                       const size_t *origin, const size_t *region, size_t *row, size_t *slice,
                       EVENTS, cl_int *status)
{
    struct command command = begin_command();
    void *address = below.clEnqueueMapImage(queue, image, blocking, flags, origin, region, row,
                                            slice, OWN_EVENT, status);

    if (address)
        follow_copy(&command, queue, event, blocking ? "clEnqueueMapImage" : NULL, "map",
                    note_map(address, flags, image_bytes(image, region)));
    return address;
}

static cl_int unmap(cl_command_queue queue, cl_mem object, void *address, EVENTS)
{
    COPY("unmap", false, note_unmap(address), clEnqueueUnmapMemObject, object, address);
}

/* ---- Shared virtual memory ---- */

static cl_int copy_shared(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                          size_t size, EVENTS)
{
    COPY("shared_copy", blocking, size, clEnqueueSVMMemcpy, blocking, to, from, size);
}

static cl_int fill_shared(cl_command_queue queue, void *address, const void *pattern,
                          size_t pattern_size, size_t size, EVENTS)
{
    COPY("fill", false, size, clEnqueueSVMMemFill, address, pattern, pattern_size, size);
}

static cl_int map_shared(cl_command_queue queue, cl_bool blocking, cl_map_flags flags,
                         void *address, size_t size, EVENTS)
{
    COPY("map", blocking, note_map(address, flags, size), clEnqueueSVMMap, blocking, flags, address,
         size);
}

static cl_int unmap_shared(cl_command_queue queue, void *address, EVENTS)
{
    COPY("unmap", false, note_unmap(address), clEnqueueSVMUnmap, address);
}

void enqueue_install(cl_icd_dispatch *table)
{
    table->clEnqueueNDRangeKernel = run_range;
    table->clEnqueueTask = run_task;
    table->clEnqueueNativeKernel = run_native;
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueReadBufferRect = read_rectangle;
    table->clEnqueueWriteBufferRect = write_rectangle;
    table->clEnqueueCopyBufferRect = copy_rectangle;
    table->clEnqueueMigrateMemObjects = migrate;
    table->clEnqueueReadImage = read_image;
    table->clEnqueueWriteImage = write_image;
    table->clEnqueueCopyImage = copy_image;
    table->clEnqueueCopyImageToBuffer = image_to_buffer;
    table->clEnqueueCopyBufferToImage = buffer_to_image;
    table->clEnqueueFillImage = fill_image;
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueMapImage = map_image;
    table->clEnqueueUnmapMemObject = unmap;
    table->clEnqueueSVMMemcpy = copy_shared;
    table->clEnqueueSVMMemFill = fill_shared;
    table->clEnqueueSVMMap = map_shared;
    table->clEnqueueSVMUnmap = unmap_shared;
}
