/* Measures blobs on a held frame. The headers in measure/ have the
 * arithmetic. */
#include "measure/fit-task.h"

/* One work-group for each task. @block has the stamp, the tasks and the spots. */
KERNEL (GROUP_SIZE)
fit_spots (PxlMeasureParams params, global const float *restrict values,
    global ulong *block)
{
  global PxlFitTask *tasks = (global PxlFitTask *) (block + 1);
  local PxlFitWork work;

  if (*block == params.stamp)
    pxl_do_fit_task (&params, values, &tasks[get_group_id (0)],
        (global PxlFitSpot *) (tasks + params.n_tasks), &work);
}

/* One item for each task. @block has the stamp, the tasks, and with a radius the
 * background. */
KERNEL (GROUP_SIZE)
add_up_apertures (PxlMeasureParams params, global const float *restrict values,
    global ulong *block)
{
  global PxlApertureTask *tasks = (global PxlApertureTask *) (block + 1);
  uint index = (uint) get_global_id (0);

  if (*block == params.stamp && index < params.n_tasks)
    tasks[index] = pxl_do_aperture_task (&params, values,
        (global const PxlBackgroundMap *) (tasks + params.n_tasks),
        tasks[index]);
}
