/* Lets contexts that are made one after the other share their built programs.
 *
 * The injection test opens the device anew for each of hundreds of faults, and
 * would spend nearly all its time in the driver's compiler. This lies below the
 * layer, so the product's calls are still made, counted and failed as ever. */
#pragma once

#include <CL/cl_icd.h>

/* The functions of @driver, which reuse builds while *@enabled. */
const struct _cl_icd_dispatch *build_cache_wrap (
    const struct _cl_icd_dispatch *driver, unsigned n_entries,
    const int *enabled);
