"""Every planted cause in every setting, as root and not."""
from causes import CAUSES, SETTINGS, take_precedence, users
from harness import main, test
from said import check


@test
def why_names_the_planted_function():
    take_precedence()
    for user in users():
        for cause in CAUSES:
            for setting in SETTINGS:
                check(user, cause, setting)


main()
