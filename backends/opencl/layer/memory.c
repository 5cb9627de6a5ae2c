/* The calls that allocate and free. A context's memory counts to its first device. */
#include "backends/opencl/layer/layer.h"

static void note_allocation(cl_context context, const void *address, uint64_t bytes)
{
    cl_device_id handles[256] = {0};
    const struct device *device;

    below.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof handles, handles, NULL);
    if (handles[0] && (device = device_of(handles[0])))
        channel_allocated((uintptr_t)address, device->key, bytes);
}

static void on_destruction(cl_mem object, void *unused)
{
    (void)unused;
    channel_freed((uintptr_t)object);
}

/* An image that is made from a buffer takes no memory of its own. */
static cl_mem after_creating(uint64_t begin_ns, const char *function, cl_context context,
                             cl_mem object)
{
    cl_mem owner = NULL;
    size_t size = 0;

    if (object) {
        below.clGetMemObjectInfo(object, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof owner, &owner, NULL);
        below.clGetMemObjectInfo(object, CL_MEM_SIZE, sizeof size, &size, NULL);
    }
    if (size && !owner &&
        below.clSetMemObjectDestructorCallback(object, on_destruction, NULL) == CL_SUCCESS)
        note_allocation(context, object, size);
    call_end(begin_ns, function, PMUX_CALL_ALLOCATES);
    return object;
}

/* The body of a function that has the parameter `context`. */
#define CREATE(function, ...)                                                                      \
    uint64_t begin_ns = call_begin();                                                              \
                                                                                                   \
    return after_creating(begin_ns, #function, context, below.function(context, __VA_ARGS__))

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *data,
                            cl_int *status)
{
    CREATE(clCreateBuffer, flags, size, data, status);
}

static cl_mem create_buffer_with(cl_context context, const cl_mem_properties *properties,
                                 cl_mem_flags flags, size_t size, void *data, cl_int *status)
{
    CREATE(clCreateBufferWithProperties, properties, flags, size, data, status);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *data, cl_int *status)
{
    CREATE(clCreateImage, flags, format, shape, data, status);
}

static cl_mem create_image_with(cl_context context, const cl_mem_properties *properties,
                                cl_mem_flags flags, const cl_image_format *format,
                                const cl_image_desc *shape, void *data, cl_int *status)
{
    CREATE(clCreateImageWithProperties, properties, flags, format, shape, data, status);
}

static cl_mem create_plane(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           size_t width, size_t height, size_t row, void *data, cl_int *status)
{
    CREATE(clCreateImage2D, flags, format, width, height, row, data, status);
}

static cl_mem create_volume(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                            size_t width, size_t height, size_t depth, size_t row, size_t slice,
                            void *data, cl_int *status)
{
    CREATE(clCreateImage3D, flags, format, width, height, depth, row, slice, data, status);
}

static cl_int release_object(cl_mem object)
{
    uint64_t begin_ns = call_begin();
    cl_int status = below.clReleaseMemObject(object);

    call_end(begin_ns, "clReleaseMemObject", PMUX_CALL_ALLOCATES);
    return status;
}

static void *allocate_shared(cl_context context, cl_svm_mem_flags flags, size_t size,
                             unsigned alignment)
{
    uint64_t begin_ns = call_begin();
    void *address = below.clSVMAlloc(context, flags, size, alignment);

    if (address)
        note_allocation(context, address, size);
    call_end(begin_ns, "clSVMAlloc", PMUX_CALL_ALLOCATES);
    return address;
}

static void free_shared(cl_context context, void *address)
{
    uint64_t begin_ns = call_begin();

    channel_freed((uintptr_t)address);
    below.clSVMFree(context, address);
    call_end(begin_ns, "clSVMFree", PMUX_CALL_ALLOCATES);
}

static cl_int free_shared_later(cl_command_queue queue, cl_uint count, void **addresses,
                                void (*function)(cl_command_queue, cl_uint, void **, void *),
                                void *data, cl_uint wait_count, const cl_event *wait_list,
                                cl_event *event)
{
    for (cl_uint i = 0; addresses && i < count; i++)
        channel_freed((uintptr_t)addresses[i]);
    return below.clEnqueueSVMFree(queue, count, addresses, function, data, wait_count, wait_list,
                                  event);
}

void memory_install(cl_icd_dispatch *table)
{
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with;
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with;
    table->clCreateImage2D = create_plane;
    table->clCreateImage3D = create_volume;
    table->clReleaseMemObject = release_object;
    table->clSVMAlloc = allocate_shared;
    table->clSVMFree = free_shared;
    table->clEnqueueSVMFree = free_shared_later;
}
