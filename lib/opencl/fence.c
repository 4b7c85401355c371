#include "fence.h"

PxlFence *
pxl_fence_new (cl_event event, const gchar *call)
{
  PxlFence *fence = g_atomic_rc_box_new (PxlFence);

  *fence = (PxlFence){ event, call, CL_QUEUED };
  return fence;
}

static void
clear_fence (gpointer fence)
{
  CL_CLEAR (((PxlFence *) fence)->event, clReleaseEvent);
}

void
pxl_fence_unref (PxlFence *fence)
{
  if (fence)
    g_atomic_rc_box_release_full (fence, clear_fence);
}

void
pxl_fence_set (PxlFence **holder, PxlFence *fence)
{
  PxlFence *old = *holder;

  *holder = fence ? g_atomic_rc_box_acquire (fence) : NULL;
  pxl_fence_unref (old);
}

/* FALSE if the driver does not answer. */
static gboolean
get_state (PxlFence *fence, cl_int *state)
{
  if ((*state = g_atomic_int_get (&fence->outcome)) <= CL_COMPLETE)
    return TRUE;
  if (!CL_CALL (NULL, clGetEventInfo, fence->event,
          CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *state, state, NULL))
    return FALSE;
  if (*state <= CL_COMPLETE)
    g_atomic_int_set (&fence->outcome, *state);
  return TRUE;
}

gboolean
pxl_fence_is_over (PxlFence *fence)
{
  cl_int state;

  return !fence || (get_state (fence, &state) && state <= CL_COMPLETE);
}

gboolean
pxl_fence_wait (PxlFence *fence, GError **error)
{
  cl_int status = CL_SUCCESS, state;

  if (!fence)
    return TRUE;
  if (!pxl_fence_is_over (fence)) {
    if (!pxl_cl_is_usable (error))
      return FALSE;
    status = pxl_cl.clWaitForEvents (1, &fence->event);
  }
  /* A wait that failed may not have waited, and the caller is about to free
   * memory that the command uses. */
  while (get_state (fence, &state) && state > CL_COMPLETE)
    g_usleep (100);
  return pxl_cl_ok (MIN (state, CL_COMPLETE), fence->call, error) &&
      pxl_cl_ok (status, "clWaitForEvents", error);
}
