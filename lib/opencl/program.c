#include "program.h"

#include <string.h>

#include "arguments.h"
#include "core/log.h"

#define USUAL_GROUP_SIZE 256

gsize
pxl_program_first_group_size (const PxlDevice *device, guint wanted)
{
  gsize size = wanted ? wanted : USUAL_GROUP_SIZE;

  g_assert ((wanted & (wanted - 1)) == 0);
  while (size > MAX (device->max_group_size, 1))
    size /= 2;
  return size;
}

void
pxl_program_clear (PxlProgram *program)
{
  for (guint k = 0; k < PXL_MAX_KERNELS; k++)
    CL_CLEAR (program->kernels[k].handle, clReleaseKernel);
}

/* frame.cl says what the macros mean. Warnings are off, since drivers count them
 * on the application's stderr. */
static gchar *
make_build_options (
    const PxlProgram *program, const PxlDevice *device, gsize group_size)
{
  const PxlRule *rule = &program->rule;
  /* People debug their own kernels under Oclgrind, so ours have to run
   * there. */
  const gchar *for_device = g_str_has_prefix (device->name, "Oclgrind")
      ? "-DPXL_SIMULATOR"
      : device->is_gpu ? "-DIS_GPU"
                       : "";

  return g_strdup_printf (
      "-cl-std=CL1.2 -w -DGROUP_SIZE=%u -DPLANAR=%d -DPACKING=%d "
      "-DSAMPLE_BYTES=%u -DSTEP_BYTES=%u -DBIG_ENDIAN_SAMPLES=%u "
      "-DOFFSET_0=%u -DOFFSET_1=%u -DOFFSET_2=%u -DREDUCE=%d -DDIFFERENCE=%d "
      "-DSMOOTH=%u -DPLAIN=%u -DREADS_Q8_PLANE=%u %s %s",
      (guint) group_size, program->planar, rule->layout.packing,
      rule->layout.sample_bytes, rule->layout.step_bytes,
      rule->layout.big_endian, rule->offset_bytes[0], rule->offset_bytes[1],
      rule->offset_bytes[2], rule->reduce, rule->difference, rule->smooth,
      rule->is_plain, rule->layout.is_q8, for_device,
      program->more_options ? program->more_options : "");
}

/* Lowers *@group_size if a kernel cannot run in groups that large. */
static gboolean
create_kernels (PxlProgram *program, const PxlProgramSource *source,
    PxlDevice *device, gsize *group_size, GError **error)
{
  g_autofree gchar *options = make_build_options (program, device, *group_size);
  cl_program built = pxl_device_get_program (
      device, source->name, source->text, options, error);
  gsize built_for = *group_size;

  for (guint k = 0; built && k < PXL_MAX_KERNELS && source->kernels[k].name;
       k++) {
    const PxlKernelInfo *info = &source->kernels[k];
    PxlKernel *kernel = &program->kernels[k];
    size_t limit;

    if (!CL_MAKE (error, kernel->handle, clCreateKernel, built, info->name) ||
        !CL_CALL (error, clGetKernelWorkGroupInfo, kernel->handle, device->id,
            CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL))
      return FALSE;
    kernel->group_size = info->is_single_group
        ? MIN (built_for, PXL_SINGLE_GROUP_SIZE)
        : built_for;
    while (MIN (kernel->group_size, *group_size) > MAX (limit, 1)) {
      *group_size /= 2;
      PXL_LOG ("the kernel %s runs in groups of at most %zu, "
               "so trying %" G_GSIZE_FORMAT,
          info->name, limit, *group_size);
    }
  }
  return built != NULL;
}

gboolean
pxl_program_load (PxlProgram *program, const PxlProgramSource *source,
    PxlDevice *device, const PxlRule *wanted, gboolean planar,
    gsize *group_size, GError **error)
{
  PxlRule rule = wanted ? *wanted : (PxlRule){ 0 };
  gsize tried;

  if (program->kernels[0].handle && program->group_size == *group_size &&
      planar == program->planar &&
      memcmp (&program->rule, &rule, sizeof rule) == 0)
    return TRUE;
  program->rule = rule;
  program->planar = planar;
  do {
    tried = *group_size;
    pxl_program_clear (program);
    if (!create_kernels (program, source, device, group_size, error)) {
      pxl_program_clear (program);
      return FALSE;
    }
  } while (*group_size != tried);
  program->group_size = tried;
  return TRUE;
}

gboolean
pxl_kernel_set_buffers (
    const PxlKernel *kernel, guint first, const cl_mem *buffers, GError **error)
{
  for (guint i = 0; buffers[i]; i++)
    if (!CL_CALL (error, clSetKernelArg, kernel->handle, first + i,
            sizeof (cl_mem), &buffers[i]))
      return FALSE;
  return TRUE;
}

gboolean
pxl_kernel_enqueue (const PxlKernel *kernel, cl_command_queue queue,
    gsize n_groups, PxlFence *after, PxlFence **done, GError **error)
{
  size_t local = kernel->group_size, global = local * n_groups;

  g_assert (n_groups >= 1);
  if (done)
    return CL_ENQUEUE (error, done, after, clEnqueueNDRangeKernel, queue,
        kernel->handle, 1, NULL, &global, &local);
  return CL_CALL (error, clEnqueueNDRangeKernel, queue, kernel->handle, 1,
      NULL, &global, &local, after ? 1 : 0, after ? &after->event : NULL, NULL);
}
