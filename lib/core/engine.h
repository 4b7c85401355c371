/* Turns one stream of frames into jobs, on one back end. Only one thread at a
 * time may use an engine. */
#pragma once

#include "history.h"
#include "job.h"
#include "stage.h"

typedef struct PxlEngine PxlEngine;

/* What each back end provides. */
typedef struct
{
  const gchar *name;
  /* Brings the plan's inputs to where the stages read them, calls
   * pxl_stages_run(), and wraps the list in a job. */
  PxlJob *(*submit) (PxlEngine *engine, const PxlPlan *plan, GError **error);
  void (*free) (PxlEngine *engine);
} PxlEngineMethods;

struct PxlEngine
{
  const PxlEngineMethods *methods;
  /* The OpenCL device or the instruction set. */
  const gchar *device_name;
  /* The shape of the frame that was kept for reference=previous, or all
   * zero. */
  PxlShape previous_shape;
  PxlHistory history;
  /* That of the last frame. */
  PxlBackgroundSource background;
  /* The last frame's values, if its settings asked for them and it had any to
   * look at. The caller may take them. */
  PxlHeldFrame *held;
};

/* Starts the work on @frame, and returns as soon as the caller may let go of
 * the frame's memory. */
PxlJob *pxl_engine_submit (PxlEngine *engine, const PxlFrame *frame,
    const PxlSettings *settings, GError **error);

/* After this the next frame has no previous one, and no running background. */
void pxl_engine_forget_previous (PxlEngine *engine);

/* Waits for the last frame's background. *@map becomes NULL if it had none. */
gboolean pxl_engine_read_background (
    PxlEngine *engine, PxlBackgroundMap **map, GError **error);

void pxl_engine_free (PxlEngine *engine);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlEngine, pxl_engine_free)
