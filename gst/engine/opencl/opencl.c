/* One frame: upload, take a list, queue the kernels, and go on without waiting
 * for them. */
#include "opencl.h"

#include "lists.h"

/* Lists up to this cap are made whole: 16 MiB, which every device can allocate.
 * Larger ones follow the points found, and the host waits for each total. */
#define MAX_FIXED_CAP (1u << 21)
/* How long a grown list stays after the frame that needed it. */
#define SHRINK_FRAMES 16

typedef struct
{
  PxlSelector parent;
  PxlDevice *device;
  cl_command_queue queue;
  PxlUploader *uploader;
  PxlPasses *passes;
  PxlLists *lists;
  guint grown, frames_since_needed;
} OpenclSelector;

static PxlJob *
fill_list (OpenclSelector *self, const PxlPlan *plan, const PxlInputs *inputs,
    guint capacity, PxlOutput *output, PxlFence **done, GError **error)
{
  g_autoptr (PxlJob) job =
      pxl_lists_take (self->lists, capacity, output, error);

  if (job &&
      pxl_passes_enqueue (self->passes, plan, inputs, output, done, error) &&
      pxl_lists_start (job, inputs->ready, *done, self->queue, error) &&
      CL_CALL (error, clFlush, self->queue))
    return g_steal_pointer (&job);
  return NULL;
}

/* Kernels cannot allocate, so a frame that outgrows its list is run again. */
static PxlJob *
fill_growing_list (OpenclSelector *self, const PxlPlan *plan,
    const PxlInputs *inputs, PxlFence **done, GError **error)
{
  PxlOutput output;
  PxlHeader header;
  g_autoptr (PxlJob) job =
      fill_list (self, plan, inputs, self->grown, &output, done, error);

  if (!job || !job->methods->read (job, &header, NULL, error) ||
      !pxl_plan_check_total (plan, header.total, error))
    return NULL;
  if (header.stored > output.capacity / 4)
    self->frames_since_needed = 0;
  if (header.stored > output.capacity) {
    self->grown = header.stored;
    return fill_list (self, plan, inputs, self->grown, &output, done, error);
  }
  if (++self->frames_since_needed > SHRINK_FRAMES) {
    self->frames_since_needed = 0;
    self->grown = 2 * header.stored;
  }
  return g_steal_pointer (&job);
}

static PxlJob *
submit (PxlSelector *selector, const PxlPlan *plan, GError **error)
{
  OpenclSelector *self = (OpenclSelector *) selector;
  g_autoptr (PxlFence) done = NULL;
  g_autoptr (PxlJob) job = NULL;
  PxlOutput output;
  PxlInputs inputs;
  GError *failure = NULL;

  if (pxl_uploader_begin (self->uploader, plan, &inputs, &failure)) {
    job = plan->uncapped || plan->frame_cap > MAX_FIXED_CAP
        ? fill_growing_list (self, plan, &inputs, &done, &failure)
        : fill_list (
              self, plan, &inputs, plan->frame_cap, &output, &done, &failure);
    if (job && pxl_uploader_end (self->uploader, plan, done, &failure))
      return g_steal_pointer (&job);
  }
  pxl_uploader_drain (self->uploader);
  CL_CALL (NULL, clFinish, self->queue);
  pxl_device_propagate_failure (self->device, error, failure);
  return NULL;
}

static void
free_selector (PxlSelector *selector)
{
  OpenclSelector *self = (OpenclSelector *) selector;

  if (self->queue)
    CL_CALL (NULL, clFinish, self->queue);
  g_clear_pointer (&self->lists, pxl_lists_close);
  g_clear_pointer (&self->passes, pxl_passes_free);
  g_clear_pointer (&self->uploader, pxl_uploader_free);
  CL_CLEAR (self->queue, clReleaseCommandQueue);
  pxl_device_unref (self->device);
  g_free (self);
}

PxlSelector *
pxl_opencl_selector_new (PxlDevice *device, guint group_size, GError **error)
{
  static const PxlBackend backend = { "opencl", submit, free_selector };
  OpenclSelector *self = g_new0 (OpenclSelector, 1);

  self->parent.backend = &backend;
  self->parent.device_name = device->name;
  self->device = pxl_device_ref (device);
  if (!CL_MAKE (error, self->queue, clCreateCommandQueue, device->context,
          device->id, 0) ||
      !(self->uploader = pxl_uploader_new (device, error)) ||
      !(self->lists = pxl_lists_new (device, error))) {
    free_selector (&self->parent);
    return NULL;
  }
  self->passes = pxl_passes_new (device, self->queue, group_size);
  return &self->parent;
}
