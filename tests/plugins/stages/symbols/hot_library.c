#include "hot.h"

void one_quarter(long ns)
{
    SPIN(ns);
}
