/* Measures blobs on a held frame. The headers in measure/ have the
 * arithmetic. */
#include "measure/fit-task.h"

/* One work-group for each task. The spots follow the tasks. */
KERNEL (GROUP_SIZE)
fit_spots (PxlMeasureParams params, global const float *restrict values,
    global PxlFitTask *tasks)
{
  local PxlFitWork work;

  pxl_do_fit_task (&params, values, &tasks[get_group_id (0)],
      (global PxlFitSpot *) (tasks + params.n_tasks), &work);
}

/* One item for each task. With a radius, the background follows the tasks. */
KERNEL (GROUP_SIZE)
add_up_apertures (PxlMeasureParams params, global const float *restrict values,
    global PxlApertureTask *tasks)
{
  uint index = (uint) get_global_id (0);

  if (index < params.n_tasks)
    tasks[index] = pxl_do_aperture_task (&params, values,
        (global const PxlBackgroundMap *) (tasks + params.n_tasks),
        tasks[index]);
}
