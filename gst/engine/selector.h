/* Turns a stream of frames into jobs, on one back end. One thread at a time
 * for each selector. */
#pragma once

#include "job.h"
#include "plan.h"

typedef struct PxlSelector PxlSelector;

/* What each back end fills in. Arguments are checked above it. */
typedef struct
{
  const gchar *name;
  PxlJob *(*submit) (
      PxlSelector *selector, const PxlPlan *plan, GError **error);
  void (*free) (PxlSelector *selector);
} PxlBackend;

struct PxlSelector
{
  const PxlBackend *backend;
  /* The OpenCL device or the instruction set. */
  const gchar *device_name;
  /* The shape of the frame that the back end kept; all zero if none. */
  PxlShape kept;
};

/* Starts on one frame, and returns as soon as its memory may be let go. */
PxlJob *pxl_selector_submit (PxlSelector *selector, const PxlFrame *frame,
    const PxlSettings *settings, GError **error);

/* The next frame has no previous one. */
void pxl_selector_forget (PxlSelector *selector);

void pxl_selector_free (PxlSelector *selector);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlSelector, pxl_selector_free)

/* The index in @names (NULL-terminated) that @wanted gives, as a number or as
 * part of a name in any case; else -1 and an error that lists them. */
gint pxl_match_device (
    const gchar *const *names, const gchar *wanted, GError **error);
