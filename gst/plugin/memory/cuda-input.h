/* Frames in CUDA memory, read where they are. Without the "cuda" build feature
 * these do nothing. One thread at a time for each PxlCuda. */
#pragma once

#include "frames/input.h"
#include "opencl/block.h"

typedef struct PxlCuda PxlCuda;

#ifdef HAVE_CUDA

/* Appends the first structure of @caps again, as CUDA memory. */
void pxl_cuda_add_caps (GstCaps *caps);

/* If @query is for CUDA memory, offers a pool that @device can read from, and
 * returns TRUE. @device may be NULL. */
gboolean pxl_cuda_propose (
    GstElement *element, PxlDevice *device, GstQuery *query);

/* If @input is in CUDA memory, returns the name of the path that it takes. Then
 * its planes are on @device, or else still have to be mapped. *@cuda holds what
 * is kept between frames, and starts as NULL. */
const gchar *pxl_cuda_resolve (
    PxlCuda **cuda, PxlDevice *device, PxlInput *input);

void pxl_cuda_free (PxlCuda *cuda);

#else

#define pxl_cuda_add_caps(caps) ((void) 0)
#define pxl_cuda_propose(element, device, query) FALSE
#define pxl_cuda_resolve(cuda, device, input) NULL
#define pxl_cuda_free g_free

#endif
