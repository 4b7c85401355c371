/* The order of kernels for one frame. One thread at a time. */
#pragma once

#include "upload.h"

typedef struct PxlPasses PxlPasses;

/* A list's buffer: the header, and @capacity points at the offset. */
typedef struct
{
  cl_mem mem;
  gsize points_offset_bytes;
  guint capacity;
} PxlOutput;

/* The kernels go into @queue, which is borrowed. @group_size is a power of two,
 * or 0 for the usual one; it is lowered to what the device runs. */
PxlPasses *pxl_passes_new (
    PxlDevice *device, cl_command_queue queue, guint group_size);
void pxl_passes_free (PxlPasses *passes);

/* Does not flush. Unless @done is NULL it receives the last kernel's fence. */
gboolean pxl_passes_enqueue (PxlPasses *passes, const PxlPlan *plan,
    const PxlInputs *inputs, const PxlOutput *output, PxlFence **done,
    GError **error);
