#include "core/plan/event_list.h"
#include "tests/support/run.h"

static int append(void *context, const char *event, unsigned braces)
{
    const char **all = context;

    *all = text("%s<%u %s>", *all, braces, event);
    return 0;
}

static const char *split(const char *list)
{
    struct pmux_error error;
    const char *all = "";

    return event_list_split(list, append, (void *)&all, &error) < 0 ? text("%s", error.message)
                                                                    : all;
}

Test(event_list, follows_perfs_syntax)
{
    cr_expect_str_eq(split("a, b ,,c"), "<0 a><0 b><0 c>");
    cr_expect_str_eq(split("cpu/event=1,umask=2/u,b"), "<0 cpu/event=1,umask=2/u><0 b>");
    cr_expect_str_eq(split("mem:0x10/8:w,b"), "<0 mem:0x10/8:w><0 b>");
    cr_expect_str_eq(split("{a,cpu/x,y/}:u,c,{d}"), "<1 a:u><1 cpu/x,y/u><0 c><2 d>");
}

Test(event_list, refuses_unbalanced_braces)
{
    assert_contains(split("{a,b"), "unbalanced");
    assert_contains(split("a}"), "unbalanced");
    assert_contains(split("{a,{b}}"), "unbalanced");
}
