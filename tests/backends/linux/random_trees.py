"""A quick share of the random trees."""

from harness import main, test
from trees import check_trees


@test
def sixty_trees():
    check_trees(range(60))


main()
