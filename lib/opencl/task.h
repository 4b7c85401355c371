/* One frame on its way through the stages on an OpenCL device. Its kernels are
 * only enqueued: nothing here waits for them, or flushes the queue. */
#pragma once

#include "arguments.h"
#include "core/stage.h"
#include "program.h"
#include "upload.h"

/* What one stream's tasks have in common. */
typedef struct
{
  /* Both are borrowed. */
  PxlDevice *device;
  cl_command_queue queue;
  /* A power of two. It only ever falls, when a kernel cannot run in it. */
  gsize group_size;
  /* The PxlState, and the Q8 plane with its noise. */
  PxlBuffer state, q8;
  /* The one in that state. */
  PxlFilter filter;
} PxlLauncher;

/* @group_size is a power of two, or 0 for the usual one. */
void pxl_launcher_init (PxlLauncher *launcher, PxlDevice *device,
    cl_command_queue queue, guint group_size);
void pxl_launcher_clear (PxlLauncher *launcher);

/* A list's buffer: the header at its start, and @capacity items at the offset.
 * The items are points, or in the output of blobs.cl the sums of blobs. Points
 * may be followed by their noise. */
typedef struct
{
  cl_mem mem;
  gsize items_offset_bytes;
  guint capacity;
  /* 0 without noise. */
  gsize noise_offset_bytes;
} PxlListBuffer;

typedef struct
{
  PxlTask parent;
  PxlLauncher *launcher;
  PxlKernelParams params;
  /* The bitmap is cut into this many chunks, one for each work-group. */
  gsize n_chunks;

  /* The contents of the products. The threshold is in the launcher's state. */
  PxlInputs inputs;
  /* The Q8 plane and its noise, or NULL while the values are the frame's. */
  cl_mem q8;
  cl_mem bitmap;
  PxlListBuffer list;
  /* If the list is too small, the kernel that writes it will run again. */
  gboolean list_may_grow;

  /*< private >*/
  /* The upload, until the first kernel has been made to wait for it. */
  PxlFence *upload;
  PxlFence **done;
  /* How the list was written, so that it can be written again. */
  const PxlKernel *list_kernel;
  gsize list_groups;
  guint list_argument;
} PxlOpenclTask;

/* How many groups of @size it takes to cover @n things; at least one. */
static inline gsize
pxl_groups_for (gsize n, gsize size)
{
  return MAX ((n + size - 1) / size, 1);
}

/* The state of a stage that has a program and one buffer, and what clears
 * it. */
typedef struct
{
  PxlProgram program;
  PxlBuffer buffer;
} PxlOpenclStageState;

void pxl_opencl_stage_state_clear (gpointer state);

/* Unless @done is NULL, it receives the fence of the kernel that writes
 * @list. */
gboolean pxl_opencl_task_init (PxlOpenclTask *task, PxlLauncher *launcher,
    const PxlPlan *plan, const PxlInputs *inputs, const PxlListBuffer *list,
    PxlFence **done, GError **error);

/* Makes the later kernels read other images. */
void pxl_opencl_task_set_inputs (PxlOpenclTask *task, const PxlInputs *inputs);

/* Loads a stage's program for this task, and returns its kernels or NULL. */
const PxlKernel *pxl_opencl_task_load (PxlOpenclTask *task, PxlProgram *program,
    const PxlProgramSource *source, GError **error);

/* The same for a program that reads no values, so that one build serves every
 * rule. */
const PxlKernel *pxl_opencl_task_load_for_any_rule (PxlOpenclTask *task,
    PxlProgram *program, const PxlProgramSource *source, GError **error);

/* Makes @buffer the task's bitmap, for the caller's kernel to write. It is sized
 * for the whole frame, so that moving the region allocates nothing. */
gboolean pxl_opencl_task_replace_bitmap (
    PxlOpenclTask *task, PxlBuffer *buffer, GError **error);

/* Launches @n_groups work-groups. The kernel's arguments are FRAME_ARGUMENTS
 * and then @buffers, which PXL_BUFFERS() makes. */
#define PXL_BUFFERS(...) ((const cl_mem[]){ __VA_ARGS__, NULL })
gboolean pxl_opencl_task_launch (PxlOpenclTask *task, const PxlKernel *kernel,
    gsize n_groups, const cl_mem *buffers, GError **error);

/* The same with a struct of the stage's own before the buffers. */
gboolean pxl_opencl_task_launch_with (PxlOpenclTask *task,
    const PxlKernel *kernel, gsize n_groups, gconstpointer own, gsize own_size,
    const cl_mem *buffers, GError **error);

/* The same for a kernel whose @output is read in another queue, after *@done. */
gboolean pxl_opencl_task_launch_for_others (PxlOpenclTask *task,
    const PxlKernel *kernel, gsize n_groups, gconstpointer own, gsize own_size,
    cl_mem output, PxlFence **done, GError **error);

/* The same for the kernel that writes the list. @own and @buffer come before the
 * list, and may be NULL. If the list may grow, the kernel must be safe to
 * repeat. */
gboolean pxl_opencl_task_write_list (PxlOpenclTask *task,
    const PxlKernel *kernel, gsize n_groups, gconstpointer own, gsize own_size,
    cl_mem buffer, GError **error);

/* Launches one of the two @kernels that STRIP_KERNELS defines, which fills
 * either the list or the Q8 plane. @own and @buffer come before its output,
 * and may be NULL. Kernels that change what their stage remembers must say that
 * they @run_once, since the one that fills a growing list may be repeated. */
gboolean pxl_opencl_task_finish_strips (PxlOpenclTask *task,
    const PxlKernel kernels[2], gboolean run_once, gconstpointer own,
    gsize own_size, cl_mem buffer, GError **error);

/* Repeats the kernel of pxl_opencl_task_write_list(), into a larger list. The
 * kernel must still have its arguments. It does not use the task's plan. */
gboolean pxl_opencl_task_rewrite_list (PxlOpenclTask *task,
    const PxlListBuffer *list, PxlFence **done, GError **error);
