/* A stage's OpenCL program and its kernels, for one stream. Kernels are not
 * shared between streams, because setting their arguments is not
 * thread-safe. */
#pragma once

#include "core/plan.h"
#include "device.h"

#define PXL_MAX_KERNELS 4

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

/* All zero until it is first loaded. */
typedef struct
{
  /* In the order of the source's. */
  PxlKernel kernels[PXL_MAX_KERNELS];
  /* What they were built for. */
  PxlRule rule;
  gboolean planar;
  gsize group_size;
} PxlProgram;

/* Makes sure that @program has the kernels for @plan's rule. It is built for
 * work-groups of *@group_size, which is halved until @device can run them
 * all. */
gboolean pxl_program_load (PxlProgram *program, const PxlProgramSource *source,
    PxlDevice *device, const PxlPlan *plan, gsize *group_size, GError **error);

void pxl_program_clear (PxlProgram *program);
