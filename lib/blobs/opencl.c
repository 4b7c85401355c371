#include "opencl.h"

#include <math.h>

#include "blob-filter.h"
#include "core/log.h"
#include "cpu/instruction-sets.h"

/* The working memory has to allow for a blob in each point. Lists that would
 * need more than this are labelled on the host. */
#define MAX_WORKING_BYTES ((guint64) 1 << 30)
/* An output always has room for this many blobs, if the caps allow as many.
 * Beyond that it follows the blobs of recent frames. */
#define FIXED_OUTPUT_BLOBS 8192u
/* Likewise, the working memory always allows for this many points. */
#define FIXED_POINTS 65536u
/* Without a bound, a stream that nobody reads could queue kernels for ever. */
#define MAX_LISTS_IN_FLIGHT 4
/* A device sorts blobs by comparing all pairs. With more pairs than this for
 * each of its compute units, the host's sort is faster. */
#define MAX_PAIRS_PER_UNIT (1u << 20)

#define BASIC_DEVICE "-DNARROW_ATOMICS -DNO_DOUBLES"

G_STATIC_ASSERT (sizeof (PxlBlobHeader) <= PXL_HEADER_ROOM_BYTES);

enum
{
  INDEX_WORDS,
  JOIN_RUNS,
  MEASURE_RUNS,
  PICK_BLOBS,
};

extern const char pxl_blobs_source[];
static const PxlProgramSource source = {
  "blobs",
  pxl_blobs_source,
  {
      [INDEX_WORDS] = { "index_words", FALSE },
      [JOIN_RUNS] = { "join_runs", FALSE },
      [MEASURE_RUNS] = { "measure_runs", FALSE },
      [PICK_BLOBS] = { "pick_blobs", TRUE },
  },
};

enum
{
  CLIMB,
  MERGE_BASINS,
  JUDGE_PEAKS,
  ASSIGN_POINTS,
  N_SPLIT_KERNELS,
};

extern const char pxl_split_source[];
static const PxlProgramSource split_source = {
  "split",
  pxl_split_source,
  {
      [CLIMB] = { "climb", FALSE },
      [MERGE_BASINS] = { "merge_basins", FALSE },
      [JUDGE_PEAKS] = { "judge_peaks", FALSE },
      [ASSIGN_POINTS] = { "assign_points", FALSE },
  },
};

struct PxlDeviceLabeller
{
  PxlDevice *device;
  cl_command_queue queue;
  PxlJobSource *outputs;
  /* Atomic: how many points and blobs the next list is taken to have at most. */
  guint expected_points, expected_blobs;

  /* Guards the rest, and keeps one list's kernels together in the queue, since
   * all lists use the same working memory. */
  GMutex lock;
  /* The second is built with the filter of shapes. */
  PxlProgram programs[2], split_program;
  gsize group_size;
  PxlBuffer memory;
  PxlFence *in_flight[MAX_LISTS_IN_FLIGHT];
  guint n_submitted;
};

typedef struct
{
  PxlJob parent;
  PxlDeviceLabeller *labeller;
  PxlDeviceList list;
  PxlBlobRules rules;
  /* The job of the output's buffer, and the blobs that it has room for. */
  PxlJob *output;
  guint capacity;
  PxlFence *done;
  gboolean have_header;
  PxlHeader header;
} BlobJob;

static void
labeller_clear (gpointer data)
{
  PxlDeviceLabeller *self = data;

  g_clear_pointer (&self->outputs, pxl_job_source_close);
  for (guint i = 0; i < MAX_LISTS_IN_FLIGHT; i++)
    pxl_fence_unref (self->in_flight[i]);
  pxl_buffer_clear (&self->memory);
  pxl_program_clear (&self->programs[FALSE]);
  pxl_program_clear (&self->programs[TRUE]);
  pxl_program_clear (&self->split_program);
  CL_CLEAR (self->queue, clReleaseCommandQueue);
  g_mutex_clear (&self->lock);
  pxl_device_unref (self->device);
}

PxlDeviceLabeller *
pxl_device_labeller_new (PxlDevice *device, guint group_size,
    gboolean as_basic_device, GError **error)
{
  PxlDeviceLabeller *self = g_atomic_rc_box_new0 (PxlDeviceLabeller);

  self->device = pxl_device_ref (device);
  self->group_size = pxl_program_first_group_size (device, group_size);
  self->programs[FALSE].more_options = as_basic_device ? BASIC_DEVICE : NULL;
  self->programs[TRUE].more_options =
      as_basic_device ? BASIC_DEVICE " -DFILTERS_SHAPE" : "-DFILTERS_SHAPE";
  g_mutex_init (&self->lock);
  if (!CL_MAKE (error, self->queue, clCreateCommandQueue, device->context,
          device->id, 0) ||
      !(self->outputs = pxl_job_source_new (
            device, "blobs", sizeof (PxlBlobSums), error)))
    g_clear_pointer (&self, pxl_device_labeller_close);
  return self;
}

/* Results that the application keeps should not keep the working memory. */
void
pxl_device_labeller_close (PxlDeviceLabeller *self)
{
  g_mutex_lock (&self->lock);
  pxl_buffer_clear (&self->memory);
  g_mutex_unlock (&self->lock);
  g_atomic_rc_box_release_full (self, labeller_clear);
}

PxlDevice *
pxl_device_labeller_get_device (const PxlDeviceLabeller *self)
{
  return self->device;
}

void
pxl_device_list_narrow (PxlDeviceList *list, guint n_points)
{
  list->buffer.capacity = MIN (list->buffer.capacity,
      pxl_list_round_capacity (
          MAX (n_points, FIXED_POINTS), sizeof (PxlPoint)));
}

guint
pxl_device_labeller_get_expected_points (PxlDeviceLabeller *self)
{
  return self ? g_atomic_int_get (&self->expected_points) : 0;
}

/* *@bytes receives the size of the working memory. The offsets are valid only
 * if that is within MAX_WORKING_BYTES. */
static PxlBlobParams
make_params (
    const PxlDeviceList *list, const PxlBlobRules *rules, guint64 *bytes)
{
  guint n_points = list->buffer.capacity;
  PxlBlobParams params = {
    .rules = *rules,
    .list_capacity = n_points,
    .points_offset_bytes = (guint32) list->buffer.items_offset_bytes,
    .noise_offset_bytes = (guint32) list->buffer.noise_offset_bytes,
    /* In a row, at most every second pixel starts a blob. */
    .max_slots =
        MIN (n_points, (rules->frame_width + 1) / 2 * rules->frame_height),
    .row_words = (guint32) pxl_groups_for (rules->frame_width, PXL_WORD_PIXELS),
    /* Judging a shape for each pair would cost too much. */
    .max_finished = pxl_filters_shape (rules)
        ? 0
        : (guint32) sqrt (
              (gdouble) MAX_PAIRS_PER_UNIT * list->device->compute_units),
  };

  /* The count of the slots comes first. */
  *bytes = 0;
  pxl_buffer_add_array (bytes, 1, sizeof (cl_uint));
  params.sums_offset_bytes =
      pxl_buffer_add_array (bytes, params.max_slots, sizeof (PxlBlobSums));
  params.keys_offset_bytes =
      pxl_buffer_add_array (bytes, params.max_slots, sizeof (PxlSortKey));
  params.ranks_offset_bytes =
      pxl_buffer_add_array (bytes, params.max_slots, sizeof (cl_uint4));
  params.words_offset_bytes = pxl_buffer_add_array (bytes,
      (guint64) params.row_words * rules->frame_height, sizeof (cl_uint));
  params.bits_offset_bytes =
      pxl_buffer_add_array (bytes, n_points, sizeof (cl_uint));
  params.parents_offset_bytes =
      pxl_buffer_add_array (bytes, n_points, sizeof (cl_uint));
  params.slots_offset_bytes =
      pxl_buffer_add_array (bytes, n_points, sizeof (cl_uint));
  if (rules->split) {
    params.links_offset_bytes =
        pxl_buffer_add_array (bytes, n_points, sizeof (cl_ulong));
    params.owners_offset_bytes =
        pxl_buffer_add_array (bytes, n_points, sizeof (cl_uint));
  }
  return params;
}

/* An output is rounded up to a power of two, and so can be twice as large. */
gboolean
pxl_device_labeller_can_take (
    const PxlDeviceList *list, const PxlBlobRules *rules)
{
  guint64 bytes;

  make_params (list, rules, &bytes);
  return (!rules->split || list->device->has_wide_atomics) &&
      bytes <= MIN (MAX_WORKING_BYTES, list->device->max_buffer_bytes / 2);
}

/* Whether the list can have a point of weight 0, which costs a launch more. Outside
 * closed gaps an excess is never 0, and nor is a value beyond its noise, or above a threshold
 * of 0 or more. */
static gboolean
may_have_weightless_points (const BlobJob *job)
{
  PxlCompare compare = job->rules.compare;

  if (compare == PXL_COMPARE_INSIDE || job->rules.has_gaps)
    return TRUE;
  if (job->rules.weight == PXL_WEIGHT_EXCESS || job->rules.has_noise ||
      (job->rules.weight == PXL_WEIGHT_AUTO && job->rules.is_q8))
    return FALSE;
  if (compare == PXL_COMPARE_BELOW)
    return job->rules.weight == PXL_WEIGHT_VALUE;
  return compare == PXL_COMPARE_OUTSIDE || job->list.least_threshold < 0;
}

static PxlProgram *
get_program (const BlobJob *job)
{
  return &job->labeller->programs[pxl_filters_shape (&job->rules)];
}

/* The fence of PICK_BLOBS becomes the job's. */
static gboolean
launch (BlobJob *job, const PxlKernel *kernel, const PxlBlobParams *params,
    cl_mem output, GError **error)
{
  PxlDeviceLabeller *self = job->labeller;
  gboolean is_first = kernel == &get_program (job)->kernels[INDEX_WORDS];
  gboolean is_last = kernel == &get_program (job)->kernels[PICK_BLOBS];
  const cl_mem buffers[] = { job->list.buffer.mem, self->memory.mem, output,
    NULL };
  guint n_items = is_last
      ? MAX (params->output_capacity,
            PXL_ITEMS_PER_BLOB * MIN (params->max_finished, params->max_slots))
      : params->list_capacity;
  gsize n_groups = MIN (pxl_groups_for (n_items, kernel->group_size),
      pxl_device_get_resident_groups (self->device));

  return CL_CALL (error, clSetKernelArg, kernel->handle, 0, sizeof *params,
             params) &&
      pxl_kernel_set_buffers (kernel, 1, buffers, error) &&
      pxl_kernel_enqueue (kernel, self->queue, n_groups,
          is_first ? job->list.done : NULL, is_last ? &job->done : NULL, error);
}

/* Leaves it to measure_runs to find each point's slot. */
static gboolean
group_points (
    BlobJob *job, const PxlBlobParams *params, cl_mem output, GError **error)
{
  PxlDeviceLabeller *self = job->labeller;
  gboolean ok;

  if (!job->rules.split)
    return launch (
        job, &get_program (job)->kernels[JOIN_RUNS], params, output, error);
  ok = pxl_program_load (&self->split_program, &split_source, self->device,
      NULL, FALSE, &self->group_size, error);
  for (guint k = 0; ok && k < N_SPLIT_KERNELS; k++)
    ok = launch (job, &self->split_program.kernels[k], params, output, error);
  return ok;
}

static gboolean
enqueue_kernels (BlobJob *job, guint n_blobs, GError **error)
{
  PxlDeviceLabeller *self = job->labeller;
  guint64 bytes;
  PxlBlobParams params = make_params (&job->list, &job->rules, &bytes);
  PxlBlobParams weightless = params;
  const PxlKernel *kernels = get_program (job)->kernels;
  PxlListBuffer output;

  weightless.weightless_only = TRUE;
  n_blobs = MIN (n_blobs, MIN (job->rules.cap, params.max_slots));
  g_clear_pointer (&job->output, pxl_job_free);
  if (!pxl_program_load (get_program (job), &source, self->device, NULL, FALSE,
          &self->group_size, error) ||
      !pxl_buffer_ensure_size (
          &self->memory, self->device, (gsize) bytes, error) ||
      !(job->output = pxl_device_job_new (
            self->outputs, n_blobs, FALSE, &output, error)))
    return FALSE;
  params.output_capacity = job->capacity = output.capacity;
  params.output_offset_bytes = (guint32) output.items_offset_bytes;
  return launch (job, &kernels[INDEX_WORDS], &params, output.mem, error) &&
      group_points (job, &params, output.mem, error) &&
      launch (job, &kernels[MEASURE_RUNS], &params, output.mem, error) &&
      (!may_have_weightless_points (job) ||
          launch (
              job, &kernels[MEASURE_RUNS], &weightless, output.mem, error)) &&
      launch (job, &kernels[PICK_BLOBS], &params, output.mem, error) &&
      pxl_device_job_start (job->output, NULL, job->done, self->queue, error) &&
      CL_CALL (error, clFlush, self->queue);
}

/* Labels the job's list into a new output with room for @n_blobs. */
static gboolean
start_job (BlobJob *job, guint n_blobs, GError **error)
{
  PxlDeviceLabeller *self = job->labeller;
  GError *failure = NULL;
  PxlFence **oldest;
  gboolean ok;

  g_mutex_lock (&self->lock);
  oldest = &self->in_flight[self->n_submitted++ % MAX_LISTS_IN_FLIGHT];
  /* If those kernels failed, their own job reports it. */
  pxl_fence_wait (*oldest, NULL);
  if ((ok = enqueue_kernels (job, n_blobs, &failure)))
    pxl_fence_set (oldest, job->done);
  else
    /* The list may be used again soon, and some kernels may still read it. */
    CL_CALL (NULL, clFinish, self->queue);
  g_mutex_unlock (&self->lock);
  if (!ok)
    pxl_device_propagate_failure (self->device, error, failure);
  return ok;
}

static gboolean
job_poll (PxlJob *base, gboolean start_fetching)
{
  PxlJob *output = ((BlobJob *) base)->output;

  return output->methods->poll (output, start_fetching);
}

PxlDeviceLabeller *
pxl_device_labeller_of (PxlJob *job)
{
  return ((BlobJob *) job)->labeller;
}

void
pxl_device_labeller_relay_counts (PxlJob *base)
{
  BlobJob *job = (BlobJob *) base;
  const PxlBlobHeader *header = pxl_device_job_peek (job->output);

  if (header)
    pxl_device_job_relay_header (job->list.job, &header->points);
}

static void
expect_points (BlobJob *job)
{
  const PxlBlobHeader *header = pxl_device_job_peek (job->output);
  guint capacity = job->list.buffer.capacity;

  if (header &&
      (header->points.stored > capacity ||
          header->points.stored < capacity / 16))
    g_atomic_int_set (&job->labeller->expected_points,
        header->points.stored + header->points.stored / 4);
}

static gboolean
wait_for_header (BlobJob *job, GError **error)
{
  const PxlHeader *header = pxl_job_read_header (job->output, error);

  if (!header)
    return FALSE;
  job->header = *header;
  job->have_header = TRUE;
  expect_points (job);
  if (header->stored > job->capacity || header->stored < job->capacity / 16)
    g_atomic_int_set (&job->labeller->expected_blobs, 2 * header->stored);
  return TRUE;
}

static gboolean
job_read (PxlJob *base, PxlOutput output, gconstpointer *data, GError **error)
{
  BlobJob *job = (BlobJob *) base;

  if (!job->have_header && !wait_for_header (job, error))
    return FALSE;
  if (output == PXL_OUTPUT_HEADER) {
    *data = &job->header;
    return TRUE;
  }
  if (job->header.stored > job->capacity) {
    PXL_LOG ("a frame has %u blobs and its output has room for %u, "
             "so it is labelled again",
        job->header.stored, job->capacity);
    if (!start_job (job, job->header.stored, error))
      return FALSE;
  }
  return job->output->methods->read (job->output, output, data, error);
}

gboolean
pxl_device_labeller_read_blobs (
    PxlJob *base, gboolean list_overflowed, PxlBlob **blobs, GError **error)
{
  BlobJob *job = (BlobJob *) base;
  gconstpointer items;

  if (!job_read (base, PXL_OUTPUT_BLOBS, &items, error))
    return FALSE;
  if (!job->header.is_finished)
    return pxl_blobs_from_sums (pxl_instruction_set_fastest ().runs, items,
        job->header.stored, &job->rules, list_overflowed, blobs, error);
  *blobs = g_memdup2 (items, job->header.stored * sizeof **blobs);
  return TRUE;
}

static void
job_free (PxlJob *base)
{
  BlobJob *job = (BlobJob *) base;

  /* After this the list may be used for another frame. */
  if (!job->have_header)
    pxl_fence_wait (job->done, NULL);
  pxl_fence_unref (job->done);
  g_clear_pointer (&job->output, pxl_job_free);
  g_atomic_rc_box_release_full (job->labeller, labeller_clear);
  g_free (job);
}

PxlJob *
pxl_device_labeller_submit (PxlDeviceLabeller *self, const PxlDeviceList *list,
    const PxlBlobRules *rules, GError **error)
{
  static const PxlJobMethods methods = {
    .poll = job_poll, .read = job_read, .free = job_free
  };
  guint expected = g_atomic_int_get (&self->expected_blobs);
  BlobJob *job = g_new0 (BlobJob, 1);

  g_assert (list->device == self->device);
  g_assert (pxl_device_labeller_can_take (list, rules));
  job->parent.methods = &methods;
  job->labeller = g_atomic_rc_box_acquire (self);
  job->list = *list;
  job->rules = *rules;
  if (start_job (job, MAX (expected, FIXED_OUTPUT_BLOBS), error))
    return &job->parent;
  job_free (&job->parent);
  return NULL;
}
