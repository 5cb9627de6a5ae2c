/* Load, memory, power and clocks from sysfs. Each file gives only the present moment, so a thread
 * samples them, and a read gives the mean since the read before. */
#include "backends/amdgpu/amdgpu.h"

#include "lib/support/name.h"
#include "lib/support/number.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PERIOD_NS = 50000000 };

static const struct sensor {
    const char *name, *unit, *description;
    double scale;
    bool in_hwmon;
    const char *files[2];
} sensors[] = {
    {"gpu_busy", "%", "Load of the compute engine", 1, false, {"gpu_busy_percent"}},
    {"vram_busy", "%", "Load of the memory controller", 1, false, {"mem_busy_percent"}},
    {"vram_used", "bytes", "Device memory in use", 1, false, {"mem_info_vram_used"}},
    {"vram_total", "bytes", "Device memory", 1, false, {"mem_info_vram_total"}},
    {"gpu_power", "W", "Power of the package", 1e-6, true, {"power1_average", "power1_input"}},
    {"gpu_temperature",
     "C",
     "Edge or else junction temperature",
     1e-3,
     true,
     {"temp1_input", "temp2_input"}},
    {"gpu_clock", "MHz", "Shader clock", 1e-6, true, {"freq1_input"}},
    {"vram_clock", "MHz", "Memory clock", 1e-6, true, {"freq2_input"}},
};

struct gauge {
    const struct counter *counter;
    double sum;
    unsigned samples, refusals;
    struct pmux_reading last;
};

struct set {
    const struct pmux_host *host;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    pthread_t thread;
    pid_t owner;
    bool samples, running; /* a set for one thread's regions reads on demand instead */
    uint32_t count;
    struct gauge gauges[];
};

const char *sensor_name(size_t index)
{
    return index < COUNT_OF(sensors) ? sensors[index].name : NULL;
}

static bool read_number(const struct pmux_host *host, const char *path, double *value)
{
    char text[64];

    return host->read_file(host, path, text, sizeof text) > 0 && number_parse(text, value);
}

static int take_first(void *folder, const char *name)
{
    snprintf(folder, NAME_MAX, "hwmon/%s/", name);
    return 1;
}

/* A card in runtime suspend has its files, but refuses to read them until it has work. */
static void find_files(struct amdgpu *self, const struct gpu *gpu, const struct sensor *sensor,
                       struct counter *counter)
{
    char path[PATH_MAX], below[NAME_MAX] = "", text[64];
    size_t count = 0;

    snprintf(path, sizeof path, "%s/hwmon", gpu->folder);
    if (sensor->in_hwmon && self->host->list_directory(self->host, path, take_first, below) != 1)
        return;
    for (size_t i = 0; i < COUNT_OF(sensor->files) && sensor->files[i]; i++) {
        snprintf(path, sizeof path, "%s/%s%s", gpu->folder, below, sensor->files[i]);
        if (self->host->read_file(self->host, path, text, sizeof text) != -ENOENT)
            counter->sensors[count++] = arena_strdup(&self->arena, path);
    }
}

bool sensor_describe(struct amdgpu *self, const struct gpu *gpu, const char *name,
                     struct counter *counter)
{
    for (const struct sensor *sensor = sensors; sensor < sensors + COUNT_OF(sensors); sensor++) {
        if (!name_equal(name, sensor->name))
            continue;
        counter->public = (struct pmux_counter){
            .size = sizeof counter->public,
            .type = PMUX_TYPE_F64,
            .kind = PMUX_KIND_GAUGE,
            .scope = PMUX_SCOPE_DEVICE,
            .scale = sensor->scale,
            .name = sensor->name,
            .description = sensor->description,
            .unit = sensor->unit,
            .encoding = arena_printf(&self->arena, "sysfs=%s", sensor->files[0]),
        };
        if (gpu->folder)
            find_files(self, gpu, sensor, counter);
        if (gpu->folder && !counter->sensors[0])
            counter->public.unavailable = arena_printf(
                &self->arena, "the driver gives no %s under %s", sensor->files[0], gpu->folder);
        return true;
    }
    return false;
}

static void sample(struct set *set)
{
    for (struct gauge *gauge = set->gauges; gauge < set->gauges + set->count; gauge++) {
        const char *const *files = gauge->counter->sensors;
        double value;

        if (!files[0])
            continue;
        if (read_number(set->host, files[0], &value) ||
            (files[1] && read_number(set->host, files[1], &value))) {
            gauge->sum += value;
            gauge->samples++;
        } else {
            gauge->refusals++;
        }
    }
}

static void *sample_until_stopped(void *argument)
{
    struct set *set = argument;

    pthread_mutex_lock(&set->lock);
    while (set->running) {
        struct timespec until;

        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec += (until.tv_nsec + PERIOD_NS) / 1000000000;
        until.tv_nsec = (until.tv_nsec + PERIOD_NS) % 1000000000;
        if (pthread_cond_clockwait(&set->stopped, &set->lock, CLOCK_MONOTONIC, &until) == ETIMEDOUT)
            sample(set);
    }
    pthread_mutex_unlock(&set->lock);
    return NULL;
}

int sensors_create(void *instance, const struct pmux_group *group, const struct pmux_target *target,
                   void **created, struct pmux_error *error)
{
    const struct amdgpu *self = instance;
    struct set *set = calloc(1, sizeof *set + group->counter_count * sizeof *set->gauges);

    if (!set)
        return fail_memory(error);
    *set = (struct set){.host = self->host,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .stopped = PTHREAD_COND_INITIALIZER,
                        .owner = getpid(),
                        .samples = target->kind != PMUX_TARGET_THREAD,
                        .count = group->counter_count};
    for (uint32_t i = 0; i < set->count; i++) {
        const struct counter *counter = (const struct counter *)group->counters[i];

        set->gauges[i].counter = counter;
        set->gauges[i].last.reason = counter->public.unavailable ? counter->public.unavailable
                                     : counter->sensors[0]       ? "it has not been sampled"
                                                           : "it is counted for each dispatch";
    }
    *created = set;
    return 0;
}

int sensors_start(void *instance, struct pmux_error *error)
{
    struct set *set = instance;
    sigset_t all, before;

    if (set->running)
        return 0;
    set->running = true;
    if (!set->samples)
        return 0;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int rc = pthread_create(&set->thread, NULL, sample_until_stopped, set);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (rc == 0)
        return 0;
    set->running = false;
    return fail(error, -rc, "cannot start sampling the GPU's sensors: %s", strerror(rc));
}

static void settle(struct gauge *gauge, bool fresh)
{
    if (gauge->samples)
        gauge->last = (struct pmux_reading){.value.f64 = gauge->sum / gauge->samples,
                                            .status = PMUX_MEASURED};
    else if (fresh && gauge->counter->sensors[0])
        gauge->last = (struct pmux_reading){
            .reason = "the driver refused to read it, as it does while the card sleeps"};
    if (gauge->samples && gauge->refusals) {
        gauge->last.status = PMUX_ESTIMATED;
        gauge->last.reason = "read only while the card was awake";
    }
    gauge->sum = 0;
    gauge->samples = gauge->refusals = 0;
}

int sensors_read(void *instance, struct pmux_reading *readings, size_t stride,
                 struct pmux_error *error)
{
    struct set *set = instance;
    size_t index = 0;

    (void)error;
    if (set->samples)
        pthread_mutex_lock(&set->lock);
    if (set->running)
        sample(set);
    for (struct gauge *gauge = set->gauges; gauge < set->gauges + set->count; gauge++) {
        settle(gauge, set->running);
        for (uint32_t i = 0; i == 0 || i < gauge->counter->public.instances; i++) {
            struct pmux_reading *reading = PMUX_AT(struct pmux_reading, readings, stride, index++);

            gauge->last.series = reading->series;
            *reading = gauge->last;
        }
    }
    if (set->samples)
        pthread_mutex_unlock(&set->lock);
    return 0;
}

int sensors_stop(void *instance, struct pmux_error *error)
{
    struct set *set = instance;

    (void)error;
    if (!set->running)
        return 0;
    pthread_mutex_lock(&set->lock);
    set->running = false;
    pthread_cond_signal(&set->stopped);
    pthread_mutex_unlock(&set->lock);
    if (set->samples)
        pthread_join(set->thread, NULL);
    sample(set);
    return 0;
}

void sensors_destroy(void *instance)
{
    struct set *set = instance;

    /* A forked child has no sampling thread, and may have inherited the lock held. */
    if (set->owner == getpid())
        sensors_stop(set, NULL);
    free(set);
}
