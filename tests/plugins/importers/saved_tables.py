"""Tables of GPU profilers, as spreadsheets and Windows save them."""
from harness import SOURCE, assert_in, main, refusal, report, test, write

HEADER = "Index;KernelName;gpu-id;SQ_WAVES;VALUBusy;BeginNs;EndNs\n"


def waves(rows):
    return report(write("results.csv", HEADER + rows)).value("SQ_WAVES", "kernel", "a")


@test
def any_number_of_the_file_tells_what_a_point_means():
    assert waves("0;b;0;64;12,5;1000;2000\n1;a;0;4.096;12;3000;4000\n") == 4096
    assert waves("0;a;0;4.096;12;1000;2000\n1;b;0;1.234.567;12;3000;4000\n") == 4096
    assert waves("0;a;0;4,096;12;1000;2000\n1;b;0;64;12.5;3000;4000\n") == 4096


@test
def a_point_that_nothing_explains_is_refused():
    assert_in('results.csv:2: SQ_WAVES: "4.096" is ambiguous',
              refusal("report", write("results.csv", HEADER + "0;a;0;4.096;12;1000;2000\n")))


@test
def an_exponent_is_read_where_no_digit_is_lost():
    assert waves("0;a;0;4,096E+03;12;1.000E+03;2.000E+03\n") == 4096
    assert_in("has lost digits",
              refusal("report", write("results.csv", HEADER + "0;a;0;4;12;1,2E+05;200000\n")))


@test
def titles_and_remarks_are_reported():
    ours = report(write("results.csv", "Monday's run\n\n" + HEADER.replace("\n", ";Remarks\n") +
                        '0;" a ";0,0;64;12;1000;2000;checked\n'))
    assert ours.value("SQ_WAVES", "kernel", "a") == 64
    assert_in("results.csv:1: skipped a line above the header", ours.notes)
    assert_in('"Remarks" holds text', ours.notes)


@test
def utf_16_is_named_with_its_remedy():
    for name in ("ncu/details.csv", "perf_stat/text.txt", "perf_script/samples.txt"):
        text = (SOURCE / "tests/fixtures" / name).read_text()
        message = refusal("report", write("capture", text.encode("utf-16")))
        assert_in("the text is UTF-16", message)
        assert_in("iconv -f UTF-16 -t UTF-8", message)


main()
