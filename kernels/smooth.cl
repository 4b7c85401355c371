/* Smooths a frame that has no background. */
#include "common/strip-output.cl"

#define STRIP_ARGUMENTS FRAME_ARGUMENTS

STRIP_KERNELS (smooth, (void) strip)
