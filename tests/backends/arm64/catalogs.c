/* `pmux catalog add` on Arm's databases and on the kernel's, and the built-in YAML against them. */
#include "lib/support/buffer.h"
#include "tests/support/run.h"

#include <jansson.h>
#include <math.h>

static const char *report(const char *cpu, const char *options)
{
    return run_ok("pmux report --cpu %s --format csv %s counts.txt", cpu, options);
}

static json_t *load(const char *name)
{
    json_t *root = json_load_file(test_data(name), 0, NULL);

    cr_assert_not_null(root, "%s", name);
    return root;
}

/* Gives every event a count of its own: as a capture that names it by code, and for awk. */
static void write_counts(json_t *events)
{
    struct buffer capture = {0}, script = {0};
    const char *name;
    json_t *event;

    buffer_puts(&capture, " Performance counter stats for 'x':\n\n");
    json_object_foreach (events, name, event) {
        unsigned long code = strtoul(json_string_value(json_object_get(event, "code")), NULL, 16);
        unsigned long count = 100000 + code * 7919 % 90001;

        buffer_printf(&capture, "%lu r%lx\n", count, code);
        buffer_printf(&script, "%s = %lu\n", name, count);
    }
    write_file("counts.txt", buffer_text(&capture));
    write_file("counts.awk", buffer_text(&script));
    buffer_free(&capture);
    buffer_free(&script);
}

/* Arm's formulas are also awk's, which makes awk a second evaluator. */
static void check_formulas(json_t *metrics, const char *cpu)
{
    struct buffer script = {0}, names = {0};
    const char *name, *csv, *values;
    json_t *metric;

    json_object_foreach (metrics, name, metric) {
        buffer_printf(&script, "printf \"%%.17g\\n\", %s\n",
                      json_string_value(json_object_get(metric, "formula")));
        buffer_printf(&names, " -m %s", name);
    }
    write_file("formulas.awk",
               text("BEGIN {\n%s%s}\n", read_file("counts.awk"), buffer_text(&script)));
    values = run_ok("LC_ALL=C awk -f formulas.awk");
    csv = report(cpu, buffer_text(&names));
    json_object_foreach (metrics, name, metric) {
        char *rest;
        double expected = strtod(values, &rest), actual = csv_total(csv, name);

        cr_assert(rest != values);
        values = rest;
        cr_expect(fabs(actual - expected) <= 1e-9 * fabs(expected), "%s on %s is %g, not %g", name,
                  cpu, actual, expected);
    }
    buffer_free(&script);
    buffer_free(&names);
}

static void check_telemetry(void)
{
    static const char *const cpus[] = {"neoverse-n1", "neoverse-n2", "neoverse-n2-r0p3",
                                       "neoverse-n3", "neoverse-v1", "neoverse-v2",
                                       "neoverse-v3"};

    for (size_t i = 0; i < sizeof cpus / sizeof *cpus; i++) {
        json_t *root = load(text("arm64/telemetry/%s.json", cpus[i]));

        write_counts(json_object_get(root, "events"));
        check_formulas(json_object_get(root, "metrics"), cpus[i]);
        json_decref(root);
    }
}

Test(catalogs, the_built_in_metrics_equal_arms)
{
    check_telemetry();
}

Test(catalogs, converted_metrics_equal_arms)
{
    run_ok("pmux catalog add %s", test_data("arm64/telemetry"));
    check_telemetry();
    /* mapping.json sends these to the N2 and the V3. */
    assert_contains(run_ok("pmux explain --cpu 0x6d0fd493 Retiring"), "STALL_SLOT / (");
    assert_contains(run_ok("pmux explain --cpu 0x410fd830 Retiring"), "* 10)");
}

static void write_specification(const char *name, int major, int minor, const char *formula)
{
    write_file(
        name,
        text("{\"product_configuration\": {\"product_name\": \"Test\", \"implementer\": \"0x41\","
             "  \"part_num\": \"0xd49\", \"major_revision\": %d, \"minor_revision\": \"%d\"},"
             " \"events\": {\"CPU_CYCLES\": {\"code\": \"0x0011\"}, \"OWN\": {\"code\": "
             "\"0x01F0\"}},"
             " \"metrics\": {"
             "  \"backend_bound\": {\"formula\": \"%s\", \"units\": \"percent of slots\"},"
             "  \"inner\": {\"formula\": \"OWN / 2\", \"units\": \"percent of cycles\"},"
             "  \"aside\": {\"formula\": \"OWN * 2\"}},"
             " \"groups\": {\"metrics\": {\"Extras\": {\"metrics\": [\"aside\"]}}},"
             " \"methodologies\": {\"topdown_methodology\": {\"decision_tree\": {"
             "  \"root_nodes\": [\"backend_bound\"], \"metrics\": ["
             "  {\"name\": \"backend_bound\", \"next_items\": [\"inner\", \"Extras\"],"
             "   \"sample_events\": [\"CPU_CYCLES\"]},"
             "  {\"name\": \"inner\", \"next_items\": [\"backend_bound\"]}]}}}}",
             major, minor, formula));
    write_file("counts.txt", " Performance counter stats for 'x':\n\n100 r11\n10 r1f0\n");
}

Test(catalogs, a_specification_gives_a_tree_groups_and_samples)
{
    const char *csv, *explanation;

    write_specification("core.json", 0, 0, "OWN * 3");
    run_ok("pmux catalog add core.json");
    csv = report("0x410fd490", "-l 2");
    assert_contains(csv, ",Backend_Bound,30,%");
    cr_assert_str_eq(csv_field(csv, "total", NULL, NULL, "inner", "level"), "2");
    cr_assert_eq(csv_total(report("0x410fd490", "-m extras"), "aside"), 20);
    explanation = run_ok("pmux explain --cpu 0x410fd490 Backend_Bound");
    assert_contains(explanation, "-m Extras");
    assert_contains(explanation, "CPU_CYCLES");
}

Test(catalogs, a_core_takes_the_newest_revision_not_above_its_own)
{
    static const struct {
        const char *midr;
        double value;
    } cores[] = {{"0x410fd490", 10}, {"0x410fd492", 10}, {"0x410fd493", 20}, {"0x411fd49a", 20},
                 {"0x411fd49b", 30}, {"0x412fd490", 30}, {"0x41ffd49f", 30}};

    write_specification("specs/a.json", 1, 11, "OWN * 3");
    write_specification("specs/b.json", 0, 2, "OWN");
    write_specification("specs/c.json", 0, 3, "OWN * 2");
    run_ok("pmux catalog add specs");
    for (size_t i = 0; i < sizeof cores / sizeof *cores; i++)
        assert_near(csv_total(report(cores[i].midr, ""), "Backend_Bound"), cores[i].value, 0);
}

Test(catalogs, a_lone_n2_specification_stays_on_its_side_of_the_erratum)
{
    write_specification("core.json", 0, 3, "OWN");
    run_ok("pmux catalog add core.json");
    run_ok("pmux explain --cpu 0x410fd493 aside");
    cr_assert_neq(run("pmux explain --cpu 0x410fd492 aside").status, 0);
}

Test(catalogs, bad_specifications_are_refused_with_the_cause)
{
    write_specification("core.json", 0, 0, "");
    assert_contains(run("pmux catalog add core.json").err, "'backend_bound' has no formula");
    write_specification("core.json", 16, 0, "OWN");
    assert_contains(run("pmux catalog add core.json").err, "major_revision must be");
    write_specification("core.json", 0, 0, "OWN");
    assert_contains(run("sed -i s/0x01F0/0x101F0/ core.json && pmux catalog add core.json").err,
                    "code of event 'OWN'");
}

Test(catalogs, an_event_list_gives_names_codes_and_the_counter_count)
{
    const char *plan;

    write_file(
        "core.json",
        "{\"_type\": \"Events\", \"cpuid\": \"0x41d41\", \"cpu\": \"Test\", \"counters\": 2,"
        " \"events\": [{\"code\": 256, \"name\": \"ONE\", \"trm_name\": \"FIRST\"},"
        " {\"code\": 257, \"description\": \"Has no name\"}, {\"code\": 258, \"name\": \"ONE\"},"
        " {\"name\": \"TRACE_ONLY\"}]}");
    run_ok("pmux catalog add core.json");
    plan = run_ok("pmux plan --cpu 0x411fd412 --format csv -e FIRST,0x101,0x102");
    assert_contains(plan, "config=0x100");
    cr_assert_str_eq(run_ok("pmux plan --cpu 0x411fd412 --format csv -e FIRST,0x101,0x102 | "
                            "tail -n +2 | cut -d, -f2 | sort -u | wc -l"),
                     "2\n");
    cr_assert_neq(run("pmux plan --cpu neoverse-n1 -e FIRST").status, 0);
}

static void check_event_list(const char *file, const char *cpu)
{
    json_t *root = load(text("arm64/arm-data/%s.json", file)), *event;
    struct buffer names = {0};
    const char *plan;
    size_t index;

    json_array_foreach (json_object_get(root, "events"), index, event)
        if (json_object_get(event, "name"))
            buffer_printf(&names, " -e %s", json_string_value(json_object_get(event, "name")));
    plan = run_ok("pmux plan --cpu %s --format csv %s", cpu, buffer_text(&names));
    json_array_foreach (json_object_get(root, "events"), index, event)
        if (json_object_get(event, "name"))
            assert_contains(plan, text(",%s,config=0x%llx\n",
                                       json_string_value(json_object_get(event, "name")),
                                       json_integer_value(json_object_get(event, "code"))));
    buffer_free(&names);
    json_decref(root);
}

static void check_event_lists(void)
{
    check_event_list("cortex-a53", "cortex-a53");
    check_event_list("cortex-a55", "cortex-a55");
    check_event_list("cortex-a76", "cortex-a76");
    check_event_list("neoverse-n1", "neoverse-n1");
    check_event_list("common_armv9", "0x000f0000");
}

Test(catalogs, the_built_in_events_equal_arms)
{
    check_event_lists();
}

Test(catalogs, converted_events_equal_arms)
{
    run_ok("pmux catalog add %s", test_data("arm64/arm-data"));
    check_event_lists();
    assert_contains(run_ok("pmux list --cpu cortex-a53"), "External memory request");
}
