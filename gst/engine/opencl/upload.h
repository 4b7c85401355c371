/* Brings what a plan reads to the device, on a queue of its own, so that one
 * frame's upload overlaps the kernels of the one before. */
#pragma once

#include "block.h"
#include "plan.h"

typedef struct
{
  cl_mem mem;
  gsize offset_bytes[PXL_MAX_PLANES], stride_bytes[PXL_MAX_PLANES];
} PxlDeviceImage;

/* Borrowed from the uploader until its next frame. */
typedef struct
{
  PxlDeviceImage frame, reference;
  cl_mem mask;
  /* The kernels must wait for this. */
  PxlFence *ready;
} PxlInputs;

typedef struct PxlUploader PxlUploader;

PxlUploader *pxl_uploader_new (PxlDevice *device, GError **error);

/* Waits for the commands in flight. */
void pxl_uploader_free (PxlUploader *uploader);

gboolean pxl_uploader_begin (PxlUploader *uploader, const PxlPlan *plan,
    PxlInputs *inputs, GError **error);

/* Follows each successful begin. @done ends the kernels that read the inputs.
 * Returns when the plan's frame may be let go. */
gboolean pxl_uploader_end (
    PxlUploader *uploader, const PxlPlan *plan, PxlFence *done, GError **error);

/* After a failure: returns when no command reads the frame any more. */
void pxl_uploader_drain (PxlUploader *uploader);
