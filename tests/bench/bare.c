/* Without a pipeline: the ceilings, and kernels alone. */
#include <string.h>

#include "bench.h"
#include "opencl/discover.h"
#include "opencl/task.h"
#include "records.h"

#define MUST(call)                    \
  G_STMT_START                        \
  {                                   \
    if (!(call))                      \
      g_error ("%s", error->message); \
  }                                   \
  G_STMT_END

#define POINTS_OFFSET_BYTES 128
/* The loads of 16 bytes that one item of the claim kernel makes. */
#define CLAIM_LOADS 6

/* The usual first attempt at this job. */
static const char *plain_source =
    "kernel void each (global const uchar *frame, global uint *list,"
    "    uint width) {"
    "  uint x = get_global_id (0), y = get_global_id (1);"
    "  uchar3 p = vload3 (y * width + x, frame);"
    "  uint value = max (p.x, max (p.y, p.z));"
    "  if (value > 200)"
    "    vstore2 ((uint2) (x | y << 16, value), atomic_inc (list), list + 32);"
    "}"
    /* The ceiling for one launch: the frame read once, and nothing done. */
    "kernel void look (global const uint4 *frame, global uint *list,"
    "    uint width) {"
    "  uint4 v = frame[get_global_id (0)];"
    "  if ((v.x ^ v.y ^ v.z ^ v.w) == 0x40404040) list[0] = width;"
    "}"
    /* And for any list: that read, with no test of the pixels, and one atomic
     * for each group that a few stores wait for. */
    "kernel void claim (global const uint4 *frame, global uint *list,"
    "    uint width) {"
    "  local uint count, base;"
    "  uint item = get_local_id (0), all = 0;"
    "  if (item == 0) count = 0;"
    "  barrier (CLK_LOCAL_MEM_FENCE);"
    "  frame += get_group_id (0) * get_local_size (0) * CLAIM_LOADS + item;"
    "  for (uint i = 0; i < CLAIM_LOADS; i++) {"
    "    uint4 v = frame[i * get_local_size (0)];"
    "    all |= v.x | v.y | v.z | v.w;"
    "  }"
    "  uint rank = all & 0x80808080 ? atomic_inc (&count) : UINT_MAX;"
    "  barrier (CLK_LOCAL_MEM_FENCE);"
    "  if (item == 0) base = atomic_add (list, count) % width;"
    "  barrier (CLK_LOCAL_MEM_FENCE);"
    "  if (rank != UINT_MAX) list[32 + base + rank] = all;"
    "}";

typedef struct
{
  const Case *job;
  GPtrArray *host, *on_device;
  cl_command_queue queue;
  PxlBuffer target;
  cl_bool blocking;
  PxlFrame frame;
  PxlPlan plan;
  PxlLauncher launcher;
  PxlStages *stages;
  cl_kernel plain_kernel;
  /* For the two ceilings: the loads of each item. Else 0. */
  guint n_item_loads;
} Rig;

static GError *error;
static volatile guint64 sink;

#if defined(__x86_64__)
__attribute__ ((target_clones ("avx512f", "avx2", "default")))
#endif
static guint64
read_words (const guint64 *words, gsize n)
{
  guint64 all = 0;

  for (gsize i = 0; i < n; i++)
    all |= words[i];
  return all;
}

void
read_plainly (gconstpointer data, gsize bytes)
{
  sink = read_words (data, bytes / 8);
}

static guint
read_batch (gpointer data)
{
  Rig *rig = data;

  for (guint i = 0; i < rig->host->len; i++)
    read_plainly (rig->host->pdata[i], rig->job->frame_bytes);
  return rig->host->len;
}

void
bench_read (const Case *job)
{
  g_autoptr (GPtrArray) host = copy_frames (job);

  time_batches (job, read_batch, &(Rig){ .job = job, .host = host });
}

/* NULL, with the reason in the reply, where there is none. */
static PxlDevice *
open_rig (Rig *rig, const Case *job)
{
  static PxlDevice *device;
  g_autoptr (GPtrArray) ids =
      pxl_discover (NULL, !case_int (job, "any_device", 0), NULL);

  if (!ids) {
    reply_text (job, "skipped", "no OpenCL GPU");
    return NULL;
  }
  MUST (device || (device = pxl_device_open (ids->pdata[0], NULL, &error)));
  *rig = (Rig){ .job = job, .queue = device->queue };
  reply_text (job, "device", device->name);
  return device;
}

static guint
upload_batch (gpointer data)
{
  Rig *rig = data;

  for (guint i = 0; i < rig->host->len; i++)
    MUST (CL_CALL (&error, clEnqueueWriteBuffer, rig->queue, rig->target.mem,
        rig->blocking, 0, rig->job->frame_bytes, rig->host->pdata[i], 0, NULL,
        NULL));
  MUST (CL_CALL (&error, clFinish, rig->queue));
  return rig->host->len;
}

/* Pinned writes are queued back to back, which is the fastest there is. */
void
bench_upload (const Case *job)
{
  g_autoptr (GPtrArray) blocks =
      g_ptr_array_new_with_free_func ((GDestroyNotify) pxl_shared_memory_free);
  Rig rig;
  PxlDevice *device = open_rig (&rig, job);

  if (!device)
    return;
  rig.blocking = g_str_equal (case_string (job, "memory"), "pageable");
  rig.host = rig.blocking ? copy_frames (job) : g_ptr_array_new ();
  for (guint i = 0; !rig.blocking && i < job->n_buffers; i++) {
    PxlSharedMemory *block =
        pxl_shared_memory_new (device, job->frame_bytes, NULL);

    g_assert (block->mem);
    g_ptr_array_add (blocks, block);
    g_ptr_array_add (
        rig.host, memcpy (block->data, case_frame (job, i), job->frame_bytes));
  }
  MUST (pxl_buffer_ensure_size (&rig.target, device, job->frame_bytes, &error));
  time_batches (job, upload_batch, &rig);
  pxl_buffer_clear (&rig.target);
  g_ptr_array_unref (rig.host);
}

static void
enqueue_frame (Rig *rig, cl_mem frame)
{
  const PxlShape *shape = &rig->frame.shape;
  PxlInputs inputs = { .frame = {
                           frame, { 0 }, { pxl_shape_row_bytes (shape) } } };
  PxlOpenclTask task;
  PxlListBuffer output = { rig->target.mem, POINTS_OFFSET_BYTES, rig->plan.cap,
    0 };
  const size_t size[] = { shape->width, shape->height };
  const size_t group_size = 256;
  const size_t n_items = rig->job->frame_bytes / 16 /
      MAX (rig->n_item_loads, 1) / group_size * group_size;
  const cl_uint zero = 0;

  if (!rig->plain_kernel) {
    MUST (pxl_opencl_task_init (&task, &rig->launcher, &rig->plan, &inputs,
              &output, NULL, &error) &&
        pxl_stages_run (rig->stages, &task.parent, &error));
    return;
  }
  MUST (CL_CALL (
      &error, clSetKernelArg, rig->plain_kernel, 0, sizeof (cl_mem), &frame));
  if (rig->n_item_loads) {
    MUST (CL_CALL (&error, clEnqueueNDRangeKernel, rig->queue,
        rig->plain_kernel, 1, NULL, &n_items, &group_size, 0, NULL, NULL));
    return;
  }
  MUST (CL_CALL (&error, clEnqueueFillBuffer, rig->queue, output.mem, &zero,
            sizeof zero, 0, sizeof zero, 0, NULL, NULL) &&
      CL_CALL (&error, clEnqueueNDRangeKernel, rig->queue, rig->plain_kernel, 2,
          NULL, size, NULL, 0, NULL, NULL));
}

static guint
kernel_batch (gpointer data)
{
  Rig *rig = data;
  guint n = (guint) case_int (rig->job, "batch", 500);

  for (guint i = 0; i < n; i++)
    enqueue_frame (rig, rig->on_device->pdata[i % rig->on_device->len]);
  MUST (CL_CALL (&error, clFinish, rig->queue));
  return n;
}

static void
check_kernels (Rig *rig)
{
  g_autofree guint8 *list = g_malloc (rig->target.bytes);

  for (guint i = 0; i < rig->job->n_frames; i++) {
    enqueue_frame (rig, rig->on_device->pdata[i]);
    MUST (CL_CALL (&error, clEnqueueReadBuffer, rig->queue, rig->target.mem,
        CL_TRUE, 0, rig->target.bytes, list, 0, NULL, NULL));
    case_check (rig->job, i,
        checksum_points (
            (gpointer) (list + POINTS_OFFSET_BYTES), *(guint32 *) list));
  }
}

static void
build_plain_kernel (Rig *rig, PxlDevice *device, const gchar *name)
{
  cl_program program;

  MUST (CL_MAKE (&error, program, clCreateProgramWithSource, device->context, 1,
            &plain_source, NULL) &&
      CL_CALL (&error, clBuildProgram, program, 0, NULL,
          "-DCLAIM_LOADS=" G_STRINGIFY (CLAIM_LOADS), NULL, NULL) &&
      CL_MAKE (&error, rig->plain_kernel, clCreateKernel, program, name) &&
      CL_CALL (&error, clSetKernelArg, rig->plain_kernel, 1, sizeof (cl_mem),
          &rig->target.mem) &&
      CL_CALL (&error, clSetKernelArg, rig->plain_kernel, 2, sizeof (cl_uint),
          &rig->frame.shape.width));
  CL_CLEAR (program, clReleaseProgram);
}

static void
release_frame (gpointer frame)
{
  CL_CLEAR (frame, clReleaseMemObject);
}

/* RGB that is on the device already, and a list that stays there. */
void
bench_kernels (const Case *job)
{
  const PxlFormat rgb = { { PXL_PACKING_SAMPLES, 1, 3, 0, 0, 255, 0 }, TRUE,
    FALSE, 1, { 0 }, { 0, 1, 2 } };
  const gchar *method = case_string (job, "method");
  PxlSettings settings = { .threshold = 200,
    .hue_max = 360,
    .max_points = PXL_MAX_POINTS,
    .method = g_str_equal (method, "ordered") ? PXL_METHOD_ORDERED
                                              : PXL_METHOD_APPEND };
  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func (release_frame);
  Rig rig;
  PxlDevice *device = open_rig (&rig, job);

  if (!device)
    return;
  rig.on_device = frames;
  rig.frame.shape = (PxlShape){ rgb, (guint) case_int (job, "width", 0),
    (guint) case_int (job, "height", 0) };
  rig.plan = pxl_plan_make (&rig.frame, &settings, FALSE);
  pxl_launcher_init (
      &rig.launcher, device, rig.queue, (guint) case_int (job, "group", 0));
  rig.stages = pxl_stages_new (PXL_BACKEND_OPENCL);
  MUST (pxl_buffer_ensure_size (&rig.target, device,
      POINTS_OFFSET_BYTES + rig.plan.cap * sizeof (PxlPoint), &error));
  for (guint i = 0; i < job->n_buffers; i++) {
    cl_mem frame;

    MUST (CL_MAKE (&error, frame, clCreateBuffer, device->context,
        CL_MEM_COPY_HOST_PTR, job->frame_bytes,
        (gpointer) case_frame (job, i)));
    g_ptr_array_add (frames, frame);
  }
  if (g_str_equal (method, "read")) {
    rig.n_item_loads = 1;
    build_plain_kernel (&rig, device, "look");
  } else if (g_str_equal (method, "claim")) {
    rig.n_item_loads = CLAIM_LOADS;
    build_plain_kernel (&rig, device, "claim");
  } else if (g_str_equal (method, "atomic")) {
    build_plain_kernel (&rig, device, "each");
  }
  if (!rig.n_item_loads)
    check_kernels (&rig);
  time_batches (job, kernel_batch, &rig);
  CL_CLEAR (rig.plain_kernel, clReleaseKernel);
  pxl_stages_free (rig.stages);
  pxl_launcher_clear (&rig.launcher);
  pxl_buffer_clear (&rig.target);
}
