#include "opencl.h"

#include "hold.h"
#include "opencl/task.h"

extern const char pxl_hold_source[];
static const PxlProgramSource source = { "hold", pxl_hold_source,
  { { "hold_values", FALSE } } };

typedef struct
{
  PxlProgram program;
  PxlHeldFramePool pool;
} State;

static void
free_on_device (gpointer data)
{
  PxlHeldOnDevice *values = data;

  pxl_fence_unref (values->written);
  pxl_fence_unref (values->mesh_read);
  g_clear_pointer (&values->mesh, pxl_shared_memory_free);
  pxl_buffer_clear (&values->buffer);
  pxl_device_unref (values->device);
  g_free (values);
}

static gboolean
hold (PxlTask *base, gpointer data, GError **error)
{
  PxlOpenclTask *task = (PxlOpenclTask *) base;
  State *state = data;
  PxlHeldFrame *frame = pxl_hold_take_frame (base->plan, &state->pool);
  const PxlKernel *kernel =
      pxl_opencl_task_load (task, &state->program, &source, error);
  const cl_uint2 size = { { frame->width, frame->height } };
  gsize n_pixels = (gsize) frame->width * frame->height;
  PxlHeldOnDevice *values = frame->on_device;

  if (!values) {
    values = frame->on_device = g_new0 (PxlHeldOnDevice, 1);
    values->device = pxl_device_ref (task->launcher->device);
    frame->free_on_device = free_on_device;
  }
  return kernel &&
      pxl_buffer_ensure_size (&values->buffer, values->device,
          n_pixels * sizeof (cl_float), error) &&
      pxl_opencl_task_launch_for_others (task, kernel,
          pxl_groups_for (n_pixels, kernel->group_size), &size, sizeof size,
          values->buffer.mem, &values->written, error);
}

static void
clear_state (gpointer data)
{
  State *state = data;

  pxl_program_clear (&state->program);
  pxl_held_frame_pool_clear (&state->pool);
}

const PxlStageCode pxl_hold_opencl = { sizeof (State), hold, clear_state };

PxlHeldFrame *
pxl_held_frame_to_host (PxlHeldFrame *frame, GError **error)
{
  const PxlHeldOnDevice *values = frame->on_device;
  g_autoptr (PxlHeldFrame) copy = NULL;

  if (!values)
    return pxl_held_frame_ref (frame);
  copy = pxl_held_frame_new (frame->width, frame->height);
  copy->largest = frame->largest;
  copy->n_threads = frame->n_threads;
  if (frame->background)
    copy->background = g_memdup2 (
        frame->background, pxl_background_map_bytes (&frame->background->head));
  return pxl_fence_wait (values->written, error) &&
          (copy->values = pxl_buffer_read (&values->buffer,
               values->device->queue,
               (gsize) frame->width * frame->height * sizeof (cl_float), error))
      ? g_steal_pointer (&copy)
      : NULL;
}
