/* Takes one stream's frames through the engines of one back end. Around that it
 * measures the size of the spots, and keeps what measuring the blobs needs.
 * Only one thread at a time may use it. */
#pragma once

#include "core/engine.h"
#include "opencl/device.h"
#include "spots/sizer.h"

typedef struct PxlSelector PxlSelector;

/* @device is NULL for the CPU, and then @wanted names an instruction set or is
 * NULL. All three are borrowed. */
PxlSelector *pxl_selector_new (
    PxlDevice *device, const gchar *wanted, PxlSizer *sizer, GError **error);
void pxl_selector_free (PxlSelector *selector);

/* The one for whole frames and top fields. */
PxlEngine *pxl_selector_get_engine (const PxlSelector *selector);

/* What one frame gave. Only the job is never NULL. */
typedef struct
{
  PxlJob *job;
  PxlSpotShape spots;
  gdouble object_size;
  PxlBackgroundMap *background;
  PxlHeldFrame *held;
} PxlSelection;

void pxl_selection_clear (PxlSelection *selection);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PxlSelection, pxl_selection_clear)

/* @selection starts as zeros. Clear it also after a failure. */
gboolean pxl_selector_select (PxlSelector *selector, const PxlFrame *frame,
    gboolean is_bottom_field, const PxlSettings *settings,
    PxlSelection *selection, GError **error);

void pxl_selector_forget_previous (PxlSelector *selector);
