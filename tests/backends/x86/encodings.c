/* Encodings, against those of ocperf and libpfm4. */
#include "tests/backends/x86/plan.h"

#include <perfmon/pfmlib.h>
#include <stdlib.h>

static void assert_same_event(const char *name, const char *actual, const char *expected)
{
    uint64_t actual_extra, expected_extra;

    cr_expect(config_of(actual, &actual_extra) == config_of(expected, &expected_extra) &&
                  actual_extra == expected_extra,
              "%s is %s, not %s", name, actual, expected);
}

/* `table` has lines of a name, a tab and an encoding. Returns their number. */
static size_t check_table(const char *cpu, const char *table)
{
    char *lines = (char *)read_file(table), *line;
    struct listed_plan plan =
        plan_of(text("--cpu %s -e \"$(cut -f1 %s | paste -sd,)\"", cpu, table));
    size_t count = 0;

    for (; (line = strsep(&lines, "\n")) && *line; count++) {
        const char *name = strsep(&line, "\t"), *encoding = find_planned(plan, name)->encoding;

        assert_same_event(name, encoding, line);
    }
    return count;
}

static const char *const intel_cpus[] = {"skx", "icx", "spr", "gnr"};

Test(x86_encodings, of_intel_s_database_agree_with_ocperf)
{
    run_ok("pmux catalog add %s", test_data("x86/intel-perfmon"));
    for (size_t i = 0; i < COUNT_OF(intel_cpus); i++)
        cr_assert_gt(check_table(intel_cpus[i],
                                 test_data(text("x86/ocperf-encodings/%s.tsv", intel_cpus[i]))),
                     300);
}

Test(x86_encodings, that_are_built_in_agree_with_ocperf)
{
    for (size_t i = 0; i < COUNT_OF(intel_cpus); i++) {
        run_ok("pmux list --cpu %s --format csv | tr , '\\n' > known && "
               "awk 'NR == FNR { known[$0]; next } $1 in known' known %s > table",
               intel_cpus[i], test_data(text("x86/ocperf-encodings/%s.tsv", intel_cpus[i])));
        cr_assert_gt(check_table(intel_cpus[i], "table"), 35);
    }
}

enum { ZEN2 = 1, ZEN3 = 2, ZEN4 = 4, ALL = 7, IN_KERNEL = 8, ONLY_KERNEL = 16 | IN_KERNEL };

static const struct pair {
    unsigned flags;
    const char *ours, *theirs;
} pairs[] = {
    {ALL | IN_KERNEL, "ls_not_halted_cyc", "CYCLES_NOT_IN_HALT"},
    {ALL | IN_KERNEL, "ex_ret_instr", "RETIRED_INSTRUCTIONS"},
    {ALL | IN_KERNEL, "ex_ret_brn", "RETIRED_BRANCH_INSTRUCTIONS"},
    {ALL | IN_KERNEL, "ex_ret_brn_misp", "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED"},
    {ALL | IN_KERNEL, "ic_cache_fill_l2", "INSTRUCTION_CACHE_REFILLS_FROM_L2"},
    {ALL | IN_KERNEL, "ic_cache_fill_sys", "INSTRUCTION_CACHE_REFILLS_FROM_SYSTEM"},
    {ALL | IN_KERNEL, "l2_cache_req_stat.ic_dc_miss_in_l2",
     "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C:IC_FILL_MISS"},
    {ALL, "ls_dispatch.all", "LS_DISPATCH:LD_ST_DISPATCH:STORE_DISPATCH:LD_DISPATCH"},
    {ALL, "fp_ret_sse_avx_ops.all", "RETIRED_SSE_AVX_FLOPS:ANY"},
    {ALL, "ls_l1_d_tlb_miss.all_l2_miss",
     "L1_DTLB_MISS:TLB_RELOAD_1G_L2_MISS:TLB_RELOAD_2M_L2_MISS:TLB_RELOAD_COALESCED_PAGE_MISS:"
     "TLB_RELOAD_4K_L2_MISS"},
    {ZEN2, "bp_l1_tlb_miss_l2_tlb_miss.all", "L1_ITLB_MISS_L2_ITLB_MISS:IF1G:IF2M:IF4K"},
    {ZEN3 | ZEN4, "bp_l1_tlb_miss_l2_tlb_miss.all",
     "L1_ITLB_MISS_L2_ITLB_MISS:IF1G:IF2M:IF4K:COALESCED4K"},
    {ZEN2, "ls_dmnd_fills_from_sys.dram_io_all",
     "DATA_CACHE_REFILLS_FROM_SYSTEM:LS_MABRESP_LCL_DRAM:LS_MABRESP_RMT_DRAM"},
    {ZEN3, "ls_dmnd_fills_from_sys.all",
     "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:LCL_L2:INT_CACHE:EXT_CACHE_LCL:MEM_IO_LCL:EXT_CACHE_RMT:"
     "MEM_IO_RMT"},
    {ZEN3 | ZEN4 | IN_KERNEL, "ex_ret_ops", "RETIRED_OPS"},
    {ZEN4 | IN_KERNEL, "de_no_dispatch_per_slot.no_ops_from_frontend:c6",
     "DISPATCH_STALLS_1:FE_NO_OPS:c=6"},
    {ZEN4 | IN_KERNEL, "de_no_dispatch_per_slot.backend_stalls", "DISPATCH_STALLS_1:BE_STALLS"},
    {ZEN4 | IN_KERNEL, "de_no_dispatch_per_slot.smt_contention",
     "DISPATCH_STALLS_1:SMT_CONTENTION"},
    {ZEN4 | IN_KERNEL, "de_src_op_disp.all",
     "OPS_SOURCE_DISPATCHED_FROM_DECODER:DECODER:OPCACHE:LOOP_BUFFER"},
    {ZEN4 | IN_KERNEL, "ex_ret_ucode_ops", "RETIRED_UCODE_OPS"},
    {ZEN4 | IN_KERNEL, "ex_no_retire.not_complete", "CYCLES_NO_RETIRE:NOT_COMPLETE_LOAD_AND_ALU"},
    {ZEN4 | IN_KERNEL, "ex_no_retire.load_not_complete",
     "CYCLES_NO_RETIRE:NOT_COMPLETE_MISSING_LOAD"},
    {ZEN4 | IN_KERNEL, "resyncs_or_nc_redirects", "RESYNCS"},
    {ZEN3 | ZEN4 | ONLY_KERNEL, "ls_dispatch.store_dispatch", "LS_DISPATCH:STORE_DISPATCH"},
    {ZEN3 | ZEN4 | ONLY_KERNEL, "fp_ret_sse_avx_ops.mac_flops", "RETIRED_SSE_AVX_FLOPS:MAC_FLOPS"},
    {ZEN3 | ZEN4 | ONLY_KERNEL, "ex_ret_near_ret_mispred", "RETIRED_NEAR_RETURNS_MISPREDICTED"},
    {ZEN4 | ONLY_KERNEL, "ls_dmnd_fills_from_sys.dram_io_far",
     "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:DRAM_IO_FAR"},
};

/* Without the bits that only switch the counter on and choose its modes. */
static uint64_t libpfm_config(const char *pmu, const char *event)
{
    const uint64_t control = 0x530000 | UINT64_C(3) << 40;
    uint64_t code;
    pfm_pmu_encode_arg_t encoded = {.codes = &code, .count = 1, .size = sizeof encoded};
    int rc = pfm_get_os_event_encoding(text("%s::%s", pmu, event), PFM_PLM3, PFM_OS_NONE, &encoded);

    cr_assert_eq(rc, PFM_SUCCESS, "%s: %s", event, pfm_strerror(rc));
    return code & ~control;
}

static void check_zen(const char *cpu, const char *pmu, unsigned wanted, unsigned unwanted)
{
    const char *options = text("--cpu %s", cpu);
    const struct pair *chosen[COUNT_OF(pairs)];
    struct listed_plan plan;
    size_t count = 0;
    uint64_t extra;

    cr_assert_eq(setenv("LIBPFM_ENCODE_INACTIVE", "1", 1), 0);
    cr_assert_eq(pfm_initialize(), PFM_SUCCESS);
    for (const struct pair *pair = pairs; pair < pairs + COUNT_OF(pairs); pair++)
        if ((pair->flags & wanted) == wanted && !(pair->flags & unwanted))
            options = text("%s -e %s", options, (chosen[count++] = pair)->ours);
    plan = plan_of(options);
    cr_assert_gt(count, 10);
    for (size_t i = 0; i < count; i++)
        cr_expect_eq(config_of(find_planned(plan, chosen[i]->ours)->encoding, &extra),
                     libpfm_config(pmu, chosen[i]->theirs), "%s: %s", cpu, chosen[i]->ours);
}

Test(x86_encodings, that_are_built_in_agree_with_libpfm)
{
    check_zen("zen2", "amd64_fam17h_zen2", ZEN2, ONLY_KERNEL & ~IN_KERNEL);
    check_zen("zen3", "amd64_fam19h_zen3", ZEN3, ONLY_KERNEL & ~IN_KERNEL);
    check_zen("zen4", "amd64_fam19h_zen4", ZEN4, ONLY_KERNEL & ~IN_KERNEL);
}

Test(x86_encodings, of_the_kernel_s_database_agree_with_libpfm)
{
    run_ok("pmux catalog add %s", test_data("x86/linux-pmu-events"));
    check_zen("zen3", "amd64_fam19h_zen3", ZEN3 | IN_KERNEL, 0);
    check_zen("zen4", "amd64_fam19h_zen4", ZEN4 | IN_KERNEL, 0);
}
