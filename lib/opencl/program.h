/* A stage's OpenCL program and its kernels, for one stream. Kernels are not
 * shared between streams, because setting their arguments is not
 * thread-safe. */
#pragma once

#include "core/plan.h"
#include "device.h"
#include "fence.h"

#define PXL_MAX_KERNELS 9

typedef struct
{
  const gchar *name;
  /* It is launched as one work-group, of at most PXL_SINGLE_GROUP_SIZE
   * items. */
  gboolean is_single_group;
} PxlKernelInfo;

typedef struct
{
  const gchar *name;
  /* The file of that name in kernels/, as the build embeds it. */
  const gchar *text;
  PxlKernelInfo kernels[PXL_MAX_KERNELS];
} PxlProgramSource;

typedef struct
{
  cl_kernel handle;
  gsize group_size;
} PxlKernel;

/* All zero until it is first loaded, apart from @more_options. */
typedef struct
{
  /* For the compiler, or NULL. */
  const gchar *more_options;
  /* In the order of the source's. */
  PxlKernel kernels[PXL_MAX_KERNELS];
  /* What they were built for. */
  PxlRule rule;
  gboolean planar;
  gsize group_size;
} PxlProgram;

/* The size of work-group to try first: @wanted, which is a power of two or 0
 * for the usual one, as far as @device allows. */
gsize pxl_program_first_group_size (const PxlDevice *device, guint wanted);

/* Makes sure that @program has the kernels for @rule, whose components lie in
 * planes of their own if it is @planar. @rule is NULL for a program that reads
 * no values. It is built for work-groups of *@group_size, which
 * is halved until @device can run them all. */
gboolean pxl_program_load (PxlProgram *program, const PxlProgramSource *source,
    PxlDevice *device, const PxlRule *rule, gboolean planar, gsize *group_size,
    GError **error);

void pxl_program_clear (PxlProgram *program);

/* Sets the arguments from index @first on to @buffers, which end with NULL. */
gboolean pxl_kernel_set_buffers (const PxlKernel *kernel, guint first,
    const cl_mem *buffers, GError **error);

/* Launches @n_groups work-groups behind @after, which may be NULL. An event
 * costs time, so one is made only if @done is given. */
gboolean pxl_kernel_enqueue (const PxlKernel *kernel, cl_command_queue queue,
    gsize n_groups, PxlFence *after, PxlFence **done, GError **error);
