"""A quick share of the random trees."""

from harness import main, test
from trees import check_trees


@test
def sixty_trees():
    check_trees(range(60))


@test
def sixty_trees_without_records_of_switches():
    check_trees(range(60), ["--option", "switches=off"], least_measured=0.25)


main()
