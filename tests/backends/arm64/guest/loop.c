/* loop TURNS */
#include "spin.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    spin(strtoul(argv[1], NULL, 10));
    return 0;
}
