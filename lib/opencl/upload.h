/* Brings what a plan reads to the device, on a queue of its own, so that one
 * frame's upload overlaps the kernels of the one before. */
#pragma once

#include "transfer.h"
#include "core/plan.h"

typedef struct
{
  cl_mem mem;
  gsize offset_bytes[PXL_MAX_PLANES], stride_bytes[PXL_MAX_PLANES];
} PxlDeviceImage;

/* The planes of @frame, at their own offsets in @mem. */
PxlDeviceImage pxl_device_image_of (cl_mem mem, const PxlFrame *frame);

/* Borrowed from the uploader until its next frame. */
typedef struct
{
  PxlDeviceImage frame, reference;
  cl_mem mask;
  /* The kernels must wait for this. */
  PxlFence *ready;
} PxlInputs;

typedef struct PxlUploader PxlUploader;

/* @kernel_queue is where the frames are read. It must outlive the uploader. */
PxlUploader *pxl_uploader_new (
    PxlDevice *device, cl_command_queue kernel_queue, GError **error);

/* Waits for the commands in flight. */
void pxl_uploader_free (PxlUploader *uploader);

/* Whether beginning @plan leaves the inputs of the frame before it as they
 * are. */
gboolean pxl_uploader_keeps_inputs (
    const PxlUploader *uploader, const PxlPlan *plan);

gboolean pxl_uploader_begin (PxlUploader *uploader, const PxlPlan *plan,
    PxlInputs *inputs, GError **error);

/* Call this after each successful begin. @done is the fence of the last kernel
 * that reads the inputs. Returns when the caller may let go of the plan's
 * frame. */
gboolean pxl_uploader_end (
    PxlUploader *uploader, const PxlPlan *plan, PxlFence *done, GError **error);

/* For use after a failure. Returns when no command reads the frame any
 * more. */
void pxl_uploader_drain (PxlUploader *uploader);
