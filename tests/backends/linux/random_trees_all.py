"""All of the random trees."""

from harness import main, test
from trees import check_trees


@test
def a_thousand_trees():
    check_trees(range(1000))


main()
