#include "passes.h"

#include <string.h>

#include "arguments.h"

#define USUAL_GROUP_SIZE 256
/* About as many groups as a GPU's compute unit holds at once. */
#define RUNS_PER_UNIT 8

typedef enum
{
  APPEND,
  MARK,
  KEEP_PEAKS,
  SCATTER,
  COUNT_LEVELS,
  COUNT_TIES,
  KEEP_STRONGEST,
  /* One small group each. */
  CHOOSE_THRESHOLD,
  CHOOSE_CUT,
  N_KERNELS,
} Kernel;

static const gchar *const kernel_names[N_KERNELS] = { "append", "mark",
  "keep_peaks", "scatter", "count_levels", "count_ties", "keep_strongest",
  "choose_threshold", "choose_cut" };

struct PxlPasses
{
  PxlDevice *device;
  cl_command_queue queue;
  gsize group_size;
  /* What the kernels were built for. */
  PxlRule rule;
  gboolean planar;
  cl_kernel kernels[N_KERNELS];
  PxlBuffer state, histogram, words, peaks;
};

/* One frame's launches. */
typedef struct
{
  PxlPasses *passes;
  PxlNumbers numbers;
  const PxlInputs *inputs;
  /* For the first launch to wait for. */
  PxlFence *after;
  gsize n_runs;
  GError **error;
} Sequence;

PxlPasses *
pxl_passes_new (PxlDevice *device, cl_command_queue queue, guint group_size)
{
  PxlPasses *self = g_new0 (PxlPasses, 1);

  self->device = pxl_device_ref (device);
  self->queue = queue;
  self->group_size = group_size ? group_size : USUAL_GROUP_SIZE;
  while (self->group_size > MAX (device->max_group_size, 1))
    self->group_size /= 2;
  return self;
}

static void
clear_kernels (PxlPasses *self)
{
  for (guint k = 0; k < N_KERNELS; k++)
    CL_CLEAR (self->kernels[k], clReleaseKernel);
}

void
pxl_passes_free (PxlPasses *self)
{
  PxlBuffer *buffers[] = { &self->state, &self->histogram, &self->words,
    &self->peaks };

  clear_kernels (self);
  for (gsize i = 0; i < G_N_ELEMENTS (buffers); i++)
    pxl_buffer_clear (buffers[i]);
  pxl_device_unref (self->device);
  g_free (self);
}

static gsize
items_in_group (const PxlPasses *self, Kernel kernel)
{
  return kernel < CHOOSE_THRESHOLD ? self->group_size
                                   : MIN (self->group_size, PXL_SOLO_ITEMS);
}

/* Sets *@fits unless a kernel cannot run in groups of the present size. */
static gboolean
load_kernels (PxlPasses *self, gboolean *fits, GError **error)
{
  const PxlRule *rule = &self->rule;
  /* See types.h. People debug their following kernels under Oclgrind. */
  const gchar *workarounds = g_str_has_prefix (self->device->name, "Oclgrind")
      ? " -DPXL_SIMULATOR"
      : "";
  g_autofree gchar *options = g_strdup_printf (
      "-cl-std=CL1.2 -DGROUP=%u -DPLANAR=%d -DPACKING=%d -DSAMPLE_BYTES=%u "
      "-DSTEP_BYTES=%u -DBIG_ENDIAN_SAMPLES=%u -DOFFSET_0=%u -DOFFSET_1=%u "
      "-DOFFSET_2=%u -DREDUCE=%d -DDIFFERENCE=%d%s",
      (guint) self->group_size, self->planar, rule->layout.packing,
      rule->layout.sample_bytes, rule->layout.step_bytes,
      rule->layout.big_endian, rule->offset_bytes[0], rule->offset_bytes[1],
      rule->offset_bytes[2], rule->reduce, rule->difference, workarounds);
  cl_program program = pxl_device_get_program (self->device, options, error);

  *fits = TRUE;
  for (guint k = 0; k < N_KERNELS; k++) {
    size_t limit;

    if (!program ||
        !CL_MAKE (error, self->kernels[k], clCreateKernel, program,
            kernel_names[k]) ||
        !CL_CALL (error, clGetKernelWorkGroupInfo, self->kernels[k],
            self->device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit,
            NULL))
      return FALSE;
    while (items_in_group (self, k) > MAX (limit, 1)) {
      self->group_size /= 2;
      *fits = FALSE;
    }
  }
  return TRUE;
}

static gboolean
use_rule (PxlPasses *self, const PxlPlan *plan, GError **error)
{
  gboolean planar = plan->plane[0] != plan->plane[1];
  gboolean fits = self->kernels[0] && planar == self->planar &&
      memcmp (&self->rule, &plan->rule, sizeof self->rule) == 0;

  self->rule = plan->rule;
  self->planar = planar;
  while (!fits) {
    clear_kernels (self);
    if (!load_kernels (self, &fits, error)) {
      clear_kernels (self);
      return FALSE;
    }
  }
  return TRUE;
}

/* For the buffers that the kernels leave zero behind them. */
static gboolean
fit_zeroed (PxlPasses *self, PxlBuffer *buffer, gsize bytes, GError **error)
{
  g_autofree gpointer zeros = NULL;

  if (buffer->bytes >= bytes)
    return TRUE;
  pxl_buffer_clear (buffer);
  zeros = g_malloc0 (bytes);
  if (!CL_MAKE (error, buffer->mem, clCreateBuffer, self->device->context,
          CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, zeros))
    return FALSE;
  buffer->bytes = bytes;
  return TRUE;
}

/* Sized for the frame, so that a new region allocates nothing. */
static gboolean
fit_scratch (PxlPasses *self, const PxlPlan *plan, GError **error)
{
  const PxlShape *shape = &plan->frame->shape;
  gsize words_bytes =
      sizeof (guint32) * pxl_shape_mask_row_words (shape) * shape->height;
  gboolean strongest = plan->method == PXL_METHOD_STRONGEST;
  PxlDevice *device = self->device;

  return fit_zeroed (self, &self->state, sizeof (PxlState), error) &&
      (!(plan->automatic || strongest) ||
          fit_zeroed (self, &self->histogram,
              sizeof (guint32) * pxl_levels (&plan->rule), error)) &&
      ((plan->method == PXL_METHOD_APPEND && !plan->peak_radius) ||
          pxl_buffer_fit (&self->words, device, words_bytes, error)) &&
      (!plan->peak_radius ||
          pxl_buffer_fit (&self->peaks, device, words_bytes, error));
}

static PxlPlacement
place (const PxlPlan *plan, const PxlDeviceImage *image)
{
  PxlPlacement placement;

  for (guint c = 0; c < 3; c++) {
    placement.offset_bytes[c] = (guint32) image->offset_bytes[plan->plane[c]];
    placement.stride_bytes[c] = (guint32) image->stride_bytes[plan->plane[c]];
  }
  return placement;
}

static gboolean
set_buffer (Sequence *sequence, Kernel kernel, cl_uint index, cl_mem mem)
{
  return CL_CALL (sequence->error, clSetKernelArg,
      sequence->passes->kernels[kernel], index, sizeof (cl_mem), &mem);
}

#define N_FRAME_ARGUMENTS 5
#define BUFFERS(...) ((const cl_mem[]){ __VA_ARGS__, NULL })

/* @buffers follow the arguments that all kernels share. */
static gboolean
launch (Sequence *sequence, Kernel kernel, gsize n_groups,
    const cl_mem *buffers, PxlFence **done)
{
  PxlPasses *self = sequence->passes;
  const PxlInputs *inputs = sequence->inputs;
  const cl_mem shared[] = { inputs->frame.mem, inputs->reference.mem,
    inputs->mask, self->state.mem };
  size_t local = items_in_group (self, kernel), global = local * n_groups;
  PxlFence *after = g_steal_pointer (&sequence->after);
  GError **error = sequence->error;
  gboolean ok = CL_CALL (error, clSetKernelArg, self->kernels[kernel], 0,
      sizeof sequence->numbers, &sequence->numbers);

  for (cl_uint i = 1; ok && i < N_FRAME_ARGUMENTS; i++)
    ok = set_buffer (sequence, kernel, i, shared[i - 1]);
  for (cl_uint i = 0; ok && buffers[i]; i++)
    ok = set_buffer (sequence, kernel, N_FRAME_ARGUMENTS + i, buffers[i]);
  if (ok && done)
    return CL_ENQUEUE (error, done, after, clEnqueueNDRangeKernel, self->queue,
        self->kernels[kernel], 1, NULL, &global, &local);
  return ok &&
      CL_CALL (error, clEnqueueNDRangeKernel, self->queue,
          self->kernels[kernel], 1, NULL, &global, &local, after ? 1 : 0,
          after ? &after->event : NULL, NULL);
}

#define OVER_RUNS(kernel, ...) \
  launch (sequence, kernel, sequence->n_runs, BUFFERS (__VA_ARGS__), NULL)

/* Counts the values, or the strengths in @words, and lets @choice read them. */
static gboolean
choose (Sequence *sequence, Kernel choice, cl_mem words)
{
  PxlPasses *self = sequence->passes;

  sequence->numbers.of_strengths = words != NULL;
  return OVER_RUNS (COUNT_LEVELS, words ? words : self->state.mem,
             self->histogram.mem) &&
      launch (sequence, choice, 1, BUFFERS (self->histogram.mem), NULL);
}

static gboolean
compact_in_order (Sequence *sequence, cl_mem list, PxlFence **done)
{
  PxlPasses *self = sequence->passes;
  cl_mem words = self->words.mem;

  if (!OVER_RUNS (MARK, words))
    return FALSE;
  if (sequence->numbers.peak_radius) {
    if (!OVER_RUNS (KEEP_PEAKS, words, self->peaks.mem))
      return FALSE;
    words = self->peaks.mem;
  }
  if (sequence->numbers.strongest &&
      !(choose (sequence, CHOOSE_CUT, words) && OVER_RUNS (COUNT_TIES, words) &&
          OVER_RUNS (KEEP_STRONGEST, words)))
    return FALSE;
  return launch (
      sequence, SCATTER, sequence->n_runs, BUFFERS (words, list), done);
}

static gsize
divide_up (gsize a, gsize b)
{
  return MAX ((a + b - 1) / b, 1);
}

gboolean
pxl_passes_enqueue (PxlPasses *self, const PxlPlan *plan,
    const PxlInputs *inputs, const PxlOutput *output, PxlFence **done,
    GError **error)
{
  Sequence sequence = {
    .passes = self,
    .inputs = inputs,
    .after = inputs->ready,
    .error = error,
    .numbers = {
        .sigma = plan->sigma,
        .row_reciprocal = ((guint64) 1 << PXL_RECIPROCAL_BITS) / MAX (plan->region.row_words, 1) + 1,
        .frame = place (plan, &inputs->frame),
        .reference = place (plan, &inputs->reference),
        .region = plan->region,
        .shift = plan->rule.layout.shift,
        .max = plan->rule.layout.max,
        .n_words = (guint32) pxl_plan_words (plan),
        .compare = plan->compare,
        .automatic = plan->automatic,
        .peak_radius = plan->peak_radius,
        .threshold = plan->threshold,
        .threshold_high = plan->threshold_high,
        .cap = plan->cap,
        .room = MIN (plan->cap, output->capacity),
        .points_offset_bytes = (guint32) output->points_offset_bytes,
        .strongest = plan->method == PXL_METHOD_STRONGEST,
    },
  };
  gsize n_tiles, run_tiles;

  if (!use_rule (self, plan, error) || !fit_scratch (self, plan, error))
    return FALSE;
  n_tiles = divide_up (sequence.numbers.n_words, self->group_size);
  run_tiles = divide_up (n_tiles,
      CLAMP (self->device->compute_units * RUNS_PER_UNIT, 1, PXL_MAX_RUNS));
  sequence.n_runs = divide_up (n_tiles, run_tiles);
  sequence.numbers.run_words = (guint32) (run_tiles * self->group_size);

  if (plan->automatic && !choose (&sequence, CHOOSE_THRESHOLD, NULL))
    return FALSE;
  if (plan->method == PXL_METHOD_APPEND && !plan->peak_radius)
    return launch (&sequence, APPEND, n_tiles, BUFFERS (output->mem), done);
  return compact_in_order (&sequence, output->mem, done);
}
