#include "measurer.h"

#include <string.h>

#include "fit-model.h"
#include "core/log.h"
#include "opencl/task.h"
#include "stages/hold/opencl.h"

/* On a GPU each item takes one part of the sums. Another device is faster with the
 * plain loops of a group of one. */
#define GROUP_SIZE PXL_N_PARTS
#define STAMP_BYTES sizeof (guint64)

enum
{
  FIT_SPOTS,
  ADD_UP_APERTURES,
};

extern const char pxl_measure_source[];
static const PxlProgramSource source = {
  "measure",
  pxl_measure_source,
  {
      [FIT_SPOTS] = { "fit_spots", FALSE },
      [ADD_UP_APERTURES] = { "add_up_apertures", FALSE },
  },
};

struct PxlMeasurer
{
  /* That of the last frame, or NULL. It has no queue if it cannot measure. */
  PxlDevice *device;
  cl_command_queue queue;
  PxlProgram program;
  /* The tasks, and after them the spots or the background. They travel together
   * and from pinned memory, since all threads take turns at the driver. */
  PxlBuffer buffer;
  PxlSharedMemory *staging;
  guint64 last_stamp;
};

/* What a kernel reads. It writes the tasks, and perhaps the rest. */
typedef struct
{
  gpointer tasks, rest;
  gsize task_bytes, rest_bytes;
  gboolean writes_rest;
} Arrays;

PxlMeasurer *
pxl_measurer_new (void)
{
  PxlMeasurer *self = g_new0 (PxlMeasurer, 1);

  /* A new buffer may hold what another measurer has left. */
  self->last_stamp = (guint64) g_random_int () << 32;
  return self;
}

static void
close_device (PxlMeasurer *self)
{
  pxl_buffer_clear (&self->buffer);
  g_clear_pointer (&self->staging, pxl_shared_memory_free);
  pxl_program_clear (&self->program);
  CL_CLEAR (self->queue, clReleaseCommandQueue);
  g_clear_pointer (&self->device, pxl_device_unref);
}

void
pxl_measurer_free (PxlMeasurer *self)
{
  close_device (self);
  g_free (self);
}

#define GET_INFO(what, variable)                                        \
  CL_CALL (error, clGetDeviceInfo, device->id, what, sizeof (variable), \
      &(variable), NULL)

/* Dividing floats as the host does makes the two agree, also in what they
 * decide. */
static gboolean
open_device (PxlMeasurer *self, PxlDevice *device, GError **error)
{
  gsize group_size =
      pxl_program_first_group_size (device, device->is_gpu ? GROUP_SIZE : 1);
  cl_device_fp_config of_floats, of_doubles;
  cl_ulong local_bytes;

  close_device (self);
  if (!GET_INFO (CL_DEVICE_SINGLE_FP_CONFIG, of_floats) ||
      !GET_INFO (CL_DEVICE_DOUBLE_FP_CONFIG, of_doubles) ||
      !GET_INFO (CL_DEVICE_LOCAL_MEM_SIZE, local_bytes))
    return FALSE;
  self->program.more_options = of_floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
      ? "-cl-fp32-correctly-rounded-divide-sqrt"
      : NULL;
  if (!of_doubles || local_bytes < PXL_FIT_LOCAL_BYTES)
    PXL_LOG (
        "%s lacks doubles or local memory, so blobs are measured on the host",
        device->name);
  else if (!pxl_program_load (&self->program, &source, device, NULL, FALSE,
               &group_size, error) ||
      !CL_MAKE (error, self->queue, clCreateCommandQueue, device->context,
          device->id, 0))
    return FALSE;
  self->device = pxl_device_ref (device);
  return TRUE;
}

PxlHeldFrame *
pxl_measurer_open_frame (PxlMeasurer *self, PxlHeldFrame *frame, GError **error)
{
  const PxlHeldOnDevice *values = frame->on_device;
  GError *failure = NULL;
  PxlHeldFrame *opened = NULL;

  if (!values)
    return pxl_held_frame_ref (frame);
  if ((values->device == self->device ||
          open_device (self, values->device, &failure)) &&
      pxl_fence_wait (values->written, &failure) &&
      pxl_held_frame_complete (frame, &failure))
    opened = self->queue ? pxl_held_frame_ref (frame)
                         : pxl_held_frame_to_host (frame, &failure);
  if (!opened)
    pxl_device_propagate_failure (values->device, error, failure);
  return opened;
}

static gboolean
make_room (PxlMeasurer *self, gsize bytes, GError **error)
{
  if (self->staging && self->staging->bytes >= bytes)
    return TRUE;
  bytes += bytes / 2;
  g_clear_pointer (&self->staging, pxl_shared_memory_free);
  return pxl_buffer_ensure_size (&self->buffer, self->device, bytes, error) &&
      (self->staging = pxl_shared_memory_new (self->device, bytes, error));
}

/* @fences has room for the write, the kernel and the read. */
static gboolean
enqueue (PxlMeasurer *self, const PxlHeldOnDevice *values,
    const PxlKernel *kernel, gsize n_groups, const PxlMeasureParams *params,
    const Arrays *arrays, PxlFence **fences, GError **error)
{
  gsize tasks_end = STAMP_BYTES + arrays->task_bytes,
        bytes = tasks_end + arrays->rest_bytes;
  PxlMeasureParams stamped = *params;
  guint8 *staged;

  if (!make_room (self, bytes, error))
    return FALSE;
  staged = self->staging->data;
  stamped.stamp = ++self->last_stamp;
  memcpy (staged, &stamped.stamp, STAMP_BYTES);
  memcpy (staged + STAMP_BYTES, arrays->tasks, arrays->task_bytes);
  if (arrays->rest_bytes > 0)
    memcpy (staged + tasks_end, arrays->rest, arrays->rest_bytes);
  return CL_ENQUEUE (error, &fences[0], NULL, clEnqueueWriteBuffer, self->queue,
             self->buffer.mem, CL_FALSE, 0, bytes, staged) &&
      CL_CALL (
          error, clSetKernelArg, kernel->handle, 0, sizeof stamped, &stamped) &&
      pxl_kernel_set_buffers (kernel, 1,
          PXL_BUFFERS (values->buffer.mem, self->buffer.mem), error) &&
      pxl_kernel_enqueue (
          kernel, self->queue, n_groups, NULL, &fences[1], error) &&
      CL_ENQUEUE (error, &fences[2], NULL, clEnqueueReadBuffer, self->queue,
          self->buffer.mem, CL_FALSE, 0,
          arrays->writes_rest ? bytes : tasks_end, staged);
}

/* Also after a failure it waits for all commands, since those use the staging
 * memory. */
static gboolean
run_kernel (PxlMeasurer *self, const PxlHeldFrame *frame, guint index,
    gsize n_groups, const PxlMeasureParams *params, const Arrays *arrays,
    GError **error)
{
  PxlFence *fences[3] = { NULL };
  g_autoptr (GError) last_failure = NULL;
  GError *failure = NULL;

  enqueue (self, frame->on_device, &self->program.kernels[index], n_groups,
      params, arrays, fences, &failure);
  /* Once the last is over, the others need no wait. */
  pxl_fence_wait (fences[2], &last_failure);
  for (gsize i = 0; i < G_N_ELEMENTS (fences); i++) {
    pxl_fence_wait (fences[i], failure ? NULL : &failure);
    pxl_fence_unref (fences[i]);
  }
  if (!failure)
    failure = g_steal_pointer (&last_failure);
  if (failure) {
    pxl_device_propagate_failure (self->device, error, failure);
    return FALSE;
  }
  memcpy (arrays->tasks, self->staging->data + STAMP_BYTES, arrays->task_bytes);
  if (arrays->writes_rest)
    memcpy (arrays->rest,
        self->staging->data + STAMP_BYTES + arrays->task_bytes,
        arrays->rest_bytes);
  return TRUE;
}

gboolean
pxl_measurer_fit (PxlMeasurer *self, const PxlHeldFrame *frame,
    const PxlMeasureParams *params, PxlFitTask *tasks, PxlFitSpot *spots,
    gsize n_spots, GError **error)
{
  const Arrays arrays = { tasks, spots, params->n_tasks * sizeof *tasks,
    n_spots * sizeof *spots, TRUE };

  if (params->n_tasks == 0)
    return TRUE;
  if (frame->on_device)
    return run_kernel (
        self, frame, FIT_SPOTS, params->n_tasks, params, &arrays, error);
  pxl_cpu_do_fits (frame, params, tasks, spots);
  return TRUE;
}

gboolean
pxl_measurer_add_up (PxlMeasurer *self, const PxlHeldFrame *frame,
    const PxlMeasureParams *params, PxlApertureTask *tasks, GError **error)
{
  const Arrays arrays = { tasks, frame->background,
    params->n_tasks * sizeof *tasks,
    params->radius > 0 ? pxl_background_map_bytes (&frame->background->head)
                       : 0,
    FALSE };

  if (params->n_tasks == 0)
    return TRUE;
  if (frame->on_device)
    return run_kernel (self, frame, ADD_UP_APERTURES,
        pxl_groups_for (params->n_tasks,
            self->program.kernels[ADD_UP_APERTURES].group_size),
        params, &arrays, error);
  pxl_cpu_do_apertures (frame, params, tasks);
  return TRUE;
}
