#include "task.h"

#include <string.h>

void
pxl_launcher_init (PxlLauncher *launcher, PxlDevice *device,
    cl_command_queue queue, guint group_size)
{
  *launcher = (PxlLauncher){ .device = device,
    .queue = queue,
    .group_size = pxl_program_first_group_size (device, group_size) };
}

void
pxl_launcher_clear (PxlLauncher *launcher)
{
  pxl_buffer_clear (&launcher->state);
  pxl_buffer_clear (&launcher->q8);
}

void
pxl_opencl_stage_state_clear (gpointer data)
{
  PxlOpenclStageState *state = data;

  pxl_program_clear (&state->program);
  pxl_buffer_clear (&state->buffer);
}

static PxlBufferImage
make_buffer_image (const PxlPlan *plan, const PxlDeviceImage *image)
{
  PxlBufferImage in_buffer;

  for (guint c = 0; c < 3; c++) {
    in_buffer.offset_bytes[c] = (guint32) image->offset_bytes[plan->plane[c]];
    in_buffer.stride_bytes[c] = (guint32) image->stride_bytes[plan->plane[c]];
  }
  return in_buffer;
}

static PxlKernelParams
make_params (const PxlPlan *plan)
{
  guint row_words = MAX (plan->region.row_words, 1);

  return (PxlKernelParams){
    .sigma = plan->sigma,
    .row_reciprocal = ((guint64) 1 << PXL_RECIPROCAL_BITS) / row_words + 1,
    .region = plan->region,
    .shift = plan->rule.layout.shift,
    .max = plan->rule.layout.max,
    .n_words = (guint32) pxl_plan_bitmap_words (plan),
    .compare = plan->compare,
    .automatic = plan->automatic,
    .peak_radius = plan->peak_radius,
    .threshold = plan->threshold,
    .threshold_high = plan->threshold_high,
    .cap = plan->cap,
    .strongest = plan->method == PXL_METHOD_STRONGEST,
    .q8_row_pixels = (guint32) pxl_plan_q8_row_pixels (plan),
    .noise_sigma = plan->q8.noise_sigma,
    .noise_plane_offset =
        plan->q8.has_noise ? (guint32) pxl_plan_q8_pixels (plan) : 0,
  };
}

/* A chunk is a whole number of slabs. That still holds if a later stage of this
 * frame has to halve the size of its groups. */
static void
cut_into_chunks (PxlOpenclTask *task)
{
  const PxlLauncher *launcher = task->launcher;
  gsize max_chunks =
      MIN (pxl_device_get_resident_groups (launcher->device), PXL_MAX_CHUNKS);
  gsize n_slabs = pxl_groups_for (task->params.n_words, launcher->group_size);
  gsize chunk_slabs = pxl_groups_for (n_slabs, max_chunks);

  task->n_chunks = pxl_groups_for (n_slabs, chunk_slabs);
  task->params.chunk_words = (guint32) (chunk_slabs * launcher->group_size);
}

void
pxl_opencl_task_set_inputs (PxlOpenclTask *task, const PxlInputs *inputs)
{
  task->inputs = *inputs;
  task->params.frame = make_buffer_image (task->parent.plan, &inputs->frame);
  task->params.reference =
      make_buffer_image (task->parent.plan, &inputs->reference);
}

static gboolean
send_filter (PxlLauncher *launcher, const PxlFilter *filter, GError **error)
{
  g_autoptr (PxlFence) done = NULL;

  if (!filter || memcmp (filter, &launcher->filter, sizeof *filter) == 0)
    return TRUE;
  launcher->filter = (PxlFilter){ 0 };
  if (!CL_ENQUEUE (error, &done, NULL, clEnqueueWriteBuffer, launcher->queue,
          launcher->state.mem, CL_FALSE, offsetof (PxlState, filter),
          sizeof *filter, filter) ||
      !pxl_fence_wait (done, error))
    return FALSE;
  launcher->filter = *filter;
  return TRUE;
}

gboolean
pxl_opencl_task_init (PxlOpenclTask *task, PxlLauncher *launcher,
    const PxlPlan *plan, const PxlInputs *inputs, const PxlListBuffer *list,
    PxlFence **done, GError **error)
{
  *task = (PxlOpenclTask){
    .parent.plan = plan,
    .launcher = launcher,
    .params = make_params (plan),
    .list = *list,
    .upload = inputs->ready,
    .done = done,
  };
  pxl_opencl_task_set_inputs (task, inputs);
  cut_into_chunks (task);
  return pxl_buffer_ensure_zeroed (
             &launcher->state, launcher->device, sizeof (PxlState), error) &&
      send_filter (launcher, plan->q8.filter, error);
}

static const PxlKernel *
load_program (PxlOpenclTask *task, PxlProgram *program,
    const PxlProgramSource *source, const PxlRule *rule, GError **error)
{
  const PxlPlan *plan = task->parent.plan;
  PxlLauncher *launcher = task->launcher;
  gboolean planar = rule == &plan->rule && plan->plane[0] != plan->plane[1];

  return pxl_program_load (program, source, launcher->device, rule, planar,
             &launcher->group_size, error)
      ? program->kernels
      : NULL;
}

const PxlKernel *
pxl_opencl_task_load (PxlOpenclTask *task, PxlProgram *program,
    const PxlProgramSource *source, GError **error)
{
  return load_program (task, program, source, task->parent.rule, error);
}

const PxlKernel *
pxl_opencl_task_load_for_any_rule (PxlOpenclTask *task, PxlProgram *program,
    const PxlProgramSource *source, GError **error)
{
  return load_program (task, program, source, NULL, error);
}

gboolean
pxl_opencl_task_replace_bitmap (
    PxlOpenclTask *task, PxlBuffer *buffer, GError **error)
{
  if (!pxl_buffer_ensure_size (buffer, task->launcher->device,
          pxl_shape_bitmap_bytes (&task->parent.plan->frame->shape), error))
    return FALSE;
  task->bitmap = buffer->mem;
  task->parent.filled |= PXL_PRODUCT_BITMAP;
  return TRUE;
}

/* Those of FRAME_ARGUMENTS, which start with the params. */
#define N_FRAME_ARGUMENTS 5u

static gboolean
set_arguments (const PxlOpenclTask *task, const PxlKernel *kernel,
    gconstpointer own, gsize own_size, const cl_mem *buffers, GError **error)
{
  const PxlInputs *inputs = &task->inputs;
  const cl_mem frame_buffers[N_FRAME_ARGUMENTS - 1] = {
    task->q8 ? task->q8 : inputs->frame.mem, inputs->reference.mem,
    inputs->mask, task->launcher->state.mem
  };
  cl_uint index = 0;
  gboolean ok = CL_CALL (error, clSetKernelArg, kernel->handle, index++,
      sizeof task->params, &task->params);

  for (gsize i = 0; ok && i < G_N_ELEMENTS (frame_buffers); i++)
    ok = CL_CALL (error, clSetKernelArg, kernel->handle, index++,
        sizeof (cl_mem), &frame_buffers[i]);
  if (ok && own)
    ok =
        CL_CALL (error, clSetKernelArg, kernel->handle, index++, own_size, own);
  return ok && pxl_kernel_set_buffers (kernel, index, buffers, error);
}

static gboolean
enqueue_kernel (PxlOpenclTask *task, const PxlKernel *kernel, gsize n_groups,
    PxlFence **done, GError **error)
{
  return pxl_kernel_enqueue (kernel, task->launcher->queue, n_groups,
      g_steal_pointer (&task->upload), done, error);
}

gboolean
pxl_opencl_task_launch_with (PxlOpenclTask *task, const PxlKernel *kernel,
    gsize n_groups, gconstpointer own, gsize own_size, const cl_mem *buffers,
    GError **error)
{
  return set_arguments (task, kernel, own, own_size, buffers, error) &&
      enqueue_kernel (task, kernel, n_groups, NULL, error);
}

gboolean
pxl_opencl_task_launch (PxlOpenclTask *task, const PxlKernel *kernel,
    gsize n_groups, const cl_mem *buffers, GError **error)
{
  return pxl_opencl_task_launch_with (
      task, kernel, n_groups, NULL, 0, buffers, error);
}

gboolean
pxl_opencl_task_launch_for_others (PxlOpenclTask *task, const PxlKernel *kernel,
    gsize n_groups, gconstpointer own, gsize own_size, cl_mem output,
    PxlFence **done, GError **error)
{
  return set_arguments (
             task, kernel, own, own_size, PXL_BUFFERS (output), error) &&
      enqueue_kernel (task, kernel, n_groups, done, error);
}

static void
describe_list (PxlOpenclTask *task)
{
  task->params.capacity = MIN (task->params.cap, task->list.capacity);
  task->params.points_offset_bytes = (guint32) task->list.items_offset_bytes;
  task->params.list_noise_offset_bytes =
      (guint32) task->list.noise_offset_bytes;
}

gboolean
pxl_opencl_task_write_list (PxlOpenclTask *task, const PxlKernel *kernel,
    gsize n_groups, gconstpointer own, gsize own_size, cl_mem buffer,
    GError **error)
{
  cl_mem list = task->list.mem;

  task->list_kernel = kernel;
  task->list_groups = n_groups;
  task->list_argument = N_FRAME_ARGUMENTS + (own ? 1 : 0) + (buffer ? 1 : 0);
  task->parent.filled |= PXL_PRODUCT_POINTS;
  describe_list (task);
  return set_arguments (task, kernel, own, own_size,
             buffer ? PXL_BUFFERS (buffer, list) : PXL_BUFFERS (list), error) &&
      enqueue_kernel (task, kernel, n_groups, task->done, error);
}

/* Makes the later kernels read their values from the Q8 plane. */
static void
use_q8_plane (PxlOpenclTask *task)
{
  task->q8 = task->launcher->q8.mem;
  task->parent.rule = &task->parent.plan->q8.rule;
  task->params.frame = (PxlBufferImage){ .stride_bytes = { PXL_Q8_BYTES *
                                             task->params.q8_row_pixels } };
  task->params.max = task->parent.rule->layout.max;
}

gboolean
pxl_opencl_task_finish_strips (PxlOpenclTask *task, const PxlKernel kernels[2],
    gboolean run_once, gconstpointer own, gsize own_size, cl_mem buffer,
    GError **error)
{
  const PxlPlan *plan = task->parent.plan;
  PxlLauncher *launcher = task->launcher;
  gboolean appends = task->parent.only_selection_follows &&
      plan->method == PXL_METHOD_APPEND && !(run_once && task->list_may_grow) &&
      kernels->group_size >= PXL_WORD_PIXELS;
  gsize n_strips =
      pxl_groups_for (plan->region.bottom - plan->region.top, PXL_STRIP_ROWS) *
      plan->region.row_words * PXL_WORD_PIXELS;
  gsize plane_bytes = PXL_Q8_BYTES *
      (pxl_plan_q8_pixels (plan) + task->params.noise_plane_offset);
  gsize n_groups = pxl_groups_for (n_strips, kernels->group_size);

  if (appends)
    return pxl_opencl_task_write_list (
        task, &kernels[1], n_groups, own, own_size, buffer, error);
  if (!pxl_buffer_ensure_size (
          &launcher->q8, launcher->device, plane_bytes, error) ||
      !pxl_opencl_task_launch_with (task, &kernels[0], n_groups, own, own_size,
          buffer ? PXL_BUFFERS (buffer, launcher->q8.mem)
                 : PXL_BUFFERS (launcher->q8.mem),
          error))
    return FALSE;
  use_q8_plane (task);
  return TRUE;
}

gboolean
pxl_opencl_task_rewrite_list (PxlOpenclTask *task, const PxlListBuffer *list,
    PxlFence **done, GError **error)
{
  const PxlKernel *kernel = task->list_kernel;

  task->list = *list;
  describe_list (task);
  return CL_CALL (error, clSetKernelArg, kernel->handle, 0, sizeof task->params,
             &task->params) &&
      pxl_kernel_set_buffers (
          kernel, task->list_argument, PXL_BUFFERS (list->mem), error) &&
      enqueue_kernel (task, kernel, task->list_groups, done, error);
}
