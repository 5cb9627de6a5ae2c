#include "plugins/importers/rocprof_compute/sysinfo.h"

#include "lib/formats/csv.h"

#include <ctype.h>

enum key { UNITS, SIMDS, ENGINES, WAVES, CLOCK, WAVE_SIZE, XCCS, CHIP, MEMORY_CLOCK, CHANNELS };

/* Each column, and its name in Omniperf 1.x. */
static const char *const columns[][2] = {
    [UNITS] = {"cu_per_gpu", "numCU"},
    [SIMDS] = {"simd_per_cu", "numSIMD"},
    [ENGINES] = {"se_per_gpu", "numSE"},
    [WAVES] = {"max_waves_per_cu", "maxWavesPerCU"},
    [CLOCK] = {"max_sclk", "sclk"},
    [WAVE_SIZE] = {"wave_size", "waveSize"},
    [XCCS] = {"num_xcd"},
    [CHIP] = {"gpu_chip_id", "chip_id"},
    [MEMORY_CLOCK] = {"max_mclk", "mclk"},
    [CHANNELS] = {"num_hbm_channels"},
    {"total_l2_chan", "L2Banks"},
    {"sqc_per_gpu", "numSQC"},
    {"hbm_bw", "hbmBW"},
    {"gpu_l1", "L1"},
    {"gpu_l2", "L2"},
    {"workgroup_max_size", "maxWorkgroupSize"},
    {"lds_banks_per_cu"},
    {"pipes_per_gpu"},
    {"cur_sclk"},
    {"cur_mclk"},
};

static int find_column(const struct csv *csv, const char *name, const char *former)
{
    int column = csv_column(csv, name);

    return column < 0 && former ? csv_column(csv, former) : column;
}

static bool add_constant(struct agent *model, const char *name, double value)
{
    return ARRAY_PUSH(model->constants, (struct constant){name, value});
}

static int read_constants(struct csv *csv, struct agent *model, struct pmux_error *error)
{
    double values[COUNT_OF(columns)] = {0};

    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        int column = find_column(csv, columns[i][0], columns[i][1]);

        /* What the tool could not read is empty, "None" or "N/A". */
        if (!isdigit((unsigned char)*csv_text(csv, column)))
            continue;

        int rc = csv_double(csv, column, &values[i], error);
        if (rc < 0)
            return rc;
        if (!add_constant(model, columns[i][0], values[i]))
            return fail_memory(error);
    }

    /* A channel moves 32 bytes in each cycle of the memory clock. */
    bool ok = add_constant(model, "hbm_bw", values[MEMORY_CLOCK] / 1000 * 32 * values[CHANNELS]) &&
              add_constant(model, "simd_count", values[UNITS] * values[SIMDS]) &&
              add_constant(model, "array_count", values[ENGINES]) &&
              add_constant(model, "simd_arrays_per_engine", 1) &&
              add_constant(model, "max_waves_per_simd",
                           values[SIMDS] > 0 ? values[WAVES] / values[SIMDS] : 0) &&
              add_constant(model, "max_engine_clk_fcompute", values[CLOCK]) &&
              add_constant(model, "wave_front_size", values[WAVE_SIZE]) &&
              add_constant(model, "num_xcc", values[XCCS]) &&
              add_constant(model, "device_id", values[CHIP]);
    return ok ? 0 : fail_memory(error);
}

static int read_row(struct capture *capture, struct csv *csv, struct agent *model,
                    struct pmux_error *error)
{
    const char *command = csv_text(csv, csv_column(csv, "command"));
    int rc = *command ? capture->sink->fact(capture->sink, "command", command) : 0;

    model->id =
        arena_strdup(&capture->arena, csv_text(csv, find_column(csv, "gpu_arch", "gpu_soc")));
    model->description =
        arena_strdup(&capture->arena, csv_text(csv, find_column(csv, "gpu_model", "name")));
    if (capture->arena.failed)
        return fail_memory(error);
    return rc < 0 ? rc : read_constants(csv, model, error);
}

int sysinfo_read(struct capture *capture, const char *path, struct agent *model,
                 struct pmux_error *error)
{
    struct csv csv;
    int rc = csv_open(&csv, path, (const char *[]){"gpu_arch", "gpu_soc", NULL}, error);

    if (rc == 0 && (rc = csv_next(&csv, error)) == 0)
        rc = lines_fail(&csv.lines, error, "no row follows the header");
    if (rc > 0)
        rc = read_row(capture, &csv, model, error);
    csv_close(&csv);
    return rc;
}
