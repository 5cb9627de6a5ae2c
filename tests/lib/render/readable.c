#include "lib/render/readable.h"

#include "lib/render/grid.h"
#include "tests/support/run.h"

Test(readable, spells_numbers_of_every_size)
{
    static const struct {
        double value;
        const char *unit, *text;
    } cases[] = {
        {0, "", "0"},
        {0.5, "", "0.5000"},
        {-12.3456, "", "-12.35"},
        {999.96, "", "1,000"},
        {1234567.8, "", "1,234,568"},
        {2.5e-7, "", "2.500e-7"},
        {9.9999e20, "", "1.000e21"},
        {1e300, "%", "1.000e300%"},
        {99.96, "%", "100.0%"},
        {999, "ns", "999 ns"},
        {999600000, "ns", "999.6 ms"},
        {44, "bytes", "44 B"},
        {5.3248e12, "bytes/s", "5.325 TB/s"},
        {134217728, "bytes", "134.2 MB"},
        {999999, "ns", "1.000 ms"},
        {7.2e12, "ns", "7,200 s"},
        {NAN, "%", "-"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_assert_str_eq(text("%s", readable_number(cases[i].value, cases[i].unit).text),
                         cases[i].text);
}

Test(grid, aligns_by_characters_and_gives_a_long_cell_its_own_line)
{
    static const char *const cells[] = {"µs", "1", "\t", "22", "much too long", "333"};
    struct buffer out = {0};
    struct grid grid = {0};

    grid_add_column(&grid, (struct grid_column){.limit = 5});
    grid_add_columns(&grid, "r");
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        grid_add(&grid, STYLE_PLAIN, cells[i]);
    grid_print(&grid, false, &out);
    grid_print_row(&grid, 2, (struct grid_band){.end = 2, .cut = true}, false, &out);
    cr_assert_str_eq(buffer_text(&out), "  µs       1\n  \\x09    22\n  much too long\n"
                                        "         333\n  much…  333\n");
    grid_free(&grid);
    buffer_free(&out);
}

Test(paragraph, wraps_between_words)
{
    struct buffer out = {0};

    paragraph_print(text("%090d 1234567 next %0120d end", 0, 0), 2, 4, STYLE_PLAIN, false, &out);
    cr_assert_str_eq(buffer_text(&out),
                     text("  %090d 1234567\n    next\n    %0120d\n    end\n", 0, 0));
    buffer_free(&out);
}
