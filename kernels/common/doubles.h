/* Floating point that gives the same bits on the CPU and on an OpenCL device
 * that has doubles: no compiler may fuse operations. */
#ifndef PXL_DOUBLES_H
#define PXL_DOUBLES_H

#include "types.h"

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
typedef double gdouble;

/* Devices differ in the bits of their own NAN. These are the host's. */
#define PXL_NAN as_double (0x7ff8000000000000ul)
#else
#include <float.h>
#include <math.h>
#define PXL_NAN NAN
#endif

#endif
