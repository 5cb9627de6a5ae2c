#include "tests/backends/x86/sysroot.h"

#include "tests/backends/x86/simulator/machines.h"

#include <stdio.h>

static void write_in(const char *folder, const char *name, const char *content)
{
    write_file(text("root/%s/%s", folder, name), text("%s\n", content));
}

/* "NAME:TEXT NAME:TEXT" */
static void write_all(const char *folder, const char *files)
{
    char name[64], content[64];

    for (int length; sscanf(files, " %63[^:]:%63s%n", name, content, &length) == 2; files += length)
        write_in(folder, name, content);
}

static const char *list_of(unsigned cpus)
{
    const char *list = "";

    for (unsigned cpu = 0; cpu < CPU_COUNT; cpu++)
        if (cpus >> cpu & 1)
            list = text("%s%s%u", list, *list ? "," : "", cpu);
    return list;
}

static void write_intel(const char *folder, const struct simulated_pmu *pmu)
{
    static const char *const metrics[] = {"retiring",  "bad-spec",      "fe-bound",  "be-bound",
                                          "heavy-ops", "br-mispredict", "fetch-lat", "mem-bound"};

    write_all(folder, "format/event:config:0-7 format/offcore_rsp:config1:0-63 "
                      "format/ldlat:config1:0-15 format/frontend:config1:0-23 "
                      "events/cpu-cycles:event=0x3c events/branch-instructions:event=0xc4 "
                      "events/branch-misses:event=0xc5 events/ref-cycles:event=0x00,umask=0x03");
    if (pmu->driver == SKYLAKE)
        write_all(folder, "format/any:config:21");
    if (pmu->fixed > 3)
        write_all(folder, "events/slots:event=0x00,umask=0x4");
    for (unsigned i = 0; i < pmu->metrics; i++)
        write_all(folder, text("events/topdown-%s:event=0x00,umask=0x8%u", metrics[i], i));
}

static void write_pmu(const struct simulated_pmu *pmu)
{
    const char *folder = text("sys/bus/event_source/devices/%s", pmu->name);

    write_in(folder, "type", text("%u", pmu->type));
    if (pmu->driver == UNCORE) {
        write_in(folder, "cpumask", list_of(pmu->cpus));
        write_all(folder, pmu->name[0] == 'a' ? "format/event:config:0-7 format/rdwrmask:config:8-9"
                                              : "format/event:config:0-7 format/umask:config:8-15");
        return;
    }
    if (strcmp(pmu->name, "cpu") != 0)
        write_in(folder, "cpus", list_of(pmu->cpus));
    write_all(folder, "format/umask:config:8-15 format/edge:config:18 format/inv:config:23 "
                      "format/cmask:config:24-31 events/instructions:event=0xc0");
    if (pmu->driver == ZEN)
        write_all(folder, "format/event:config:0-7,32-35 events/cpu-cycles:event=0x76 "
                          "events/branch-instructions:event=0xc2 events/branch-misses:event=0xc3");
    else
        write_intel(folder, pmu);
}

static void write_topology(bool has_smt)
{
    unsigned online = has_smt ? 0xff : 0x0f;

    write_in("sys/devices/system/cpu", "online", list_of(online));
    for (unsigned cpu = 0; online >> cpu & 1; cpu++) {
        unsigned core = cpu % CORE_COUNT, socket = core / 2;

        write_all(text("sys/devices/system/cpu/cpu%u/topology", cpu),
                  text("core_id:%u physical_package_id:%u thread_siblings_list:%s "
                       "core_siblings_list:%s",
                       core % 2, socket, list_of(online & 0x11U << core),
                       list_of(online & 0x33U << 2 * socket)));
    }
}

const char *simulate(const char *name, const char *flags)
{
    const struct simulated_machine *machine = machine_named(name);

    cr_assert(machine, "no simulated machine is named %s", name);
    run_ok("rm -rf root");
    write_in("proc", "cpuinfo",
             text("processor\t: 0\nvendor_id\t: %s\ncpu family\t: %u\nmodel\t\t: %u\n"
                  "model name\t: Simulated\nstepping\t: 4\nbogomips\t: 4000.00\nflags\t\t: fpu%s",
                  machine->vendor, machine->family, machine->model,
                  strcmp(name, "guest") == 0 ? " hypervisor" : ""));
    write_in("proc/sys/kernel", "nmi_watchdog", strstr(flags, "watchdog") ? "1" : "0");
    write_in("proc/sys/kernel", "perf_event_paranoid", strstr(flags, "unprivileged") ? "2" : "0");
    write_topology(machine->has_smt);
    for (size_t i = 0; i < PMU_LIMIT && machine->pmus[i].name; i++)
        write_pmu(&machine->pmus[i]);
    return text("env PMUX_SYSROOT='%s/root' SIMULATED_MACHINE=%s SIMULATED_FLAGS='%s' "
                "ASAN_OPTIONS=\"$ASAN_OPTIONS:verify_asan_link_order=0\" "
                "LD_PRELOAD='" BUILD_DIR "/tests/bin/x86_simulator.so'",
                scratch(), name, flags);
}
