/* A reference-counted OpenCL event that knows which call it stands for. Any
 * thread. Every function takes NULL as a fence that has succeeded. */
#pragma once

#include "status.h"

typedef struct
{
  cl_event event;
  const gchar *call;
  /* Atomic: the command's final status, or CL_QUEUED until that is known. Each
   * question to the driver costs microseconds, under a lock that launches
   * need. */
  gint outcome;
} PxlFence;

/* Takes over @event. @call is a static string. */
PxlFence *pxl_fence_new (cl_event event, const gchar *call);
void pxl_fence_unref (PxlFence *fence);

/* Makes *@holder another reference to @fence, dropping what it held. */
void pxl_fence_set (PxlFence **holder, PxlFence *fence);

/* Whether the command has ended, with or without success. This never blocks. */
gboolean pxl_fence_is_over (PxlFence *fence);

/* Returns when the command is over, with whether it succeeded. */
gboolean pxl_fence_wait (PxlFence *fence, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlFence, pxl_fence_unref)

/* Enqueues a command behind the fence @after, and replaces *@fence with the
 * command's own. Give the call's arguments up to its wait list. */
#define CL_ENQUEUE(error, fence, after, call, ...)                    \
  __extension__({                                                     \
    PxlFence *after_ = (after);                                       \
    cl_event event_ = NULL;                                           \
    gboolean ok_ = CL_CALL (error, call, __VA_ARGS__, after_ ? 1 : 0, \
        after_ ? &after_->event : NULL, &event_);                     \
    if (ok_) {                                                        \
      pxl_fence_unref (*(fence));                                     \
      *(fence) = pxl_fence_new (event_, #call);                       \
    }                                                                 \
    ok_;                                                              \
  })
