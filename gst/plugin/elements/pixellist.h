/* Shared by the three files of the pixellist element: its properties, the
 * checks of those against the frames, and its work on the stream. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "live.h"
#include "pictures/fit.h"
#include "session.h"

/* A snapshot of the element's properties. It starts as a PxlOptionsSnapshot
 * does. */
typedef struct
{
  PxlSnapshot parent;
  PxlOptions options;
  PxlPicture *pictures[PXL_N_ROLES];
} PxlConfig;

G_DECLARE_FINAL_TYPE (GstPixelList, pxl_element, PXL, ELEMENT, GstBaseTransform)

struct _GstPixelList
{
  GstBaseTransform parent;
  PxlLive *live;
  PxlReporter *reporter;

  /* Under the object lock. The results are those since the last start, and NULL
   * before the first. */
  PxlPendingResults *pending;
  /* The frames as last seen, for checking changes; of width 0 before any. */
  PxlStream seen;

  /* Atomic: downstream has to be asked whether it needs the frames' values. */
  gboolean must_ask;

  /* Under the sink pad's stream lock. The session is NULL while stopped. */
  PxlSession *session;
  PxlStream stream;
  guint64 n_frames;
  gboolean holds_frames;
  /* The settings for frames like @seen, which own their GBytes, and the
   * snapshot that they were made from. That is NULL when they are out of
   * date. */
  PxlSettings settings;
  PxlSnapshot *settings_source;
  gboolean warned_mask, warned_old_channel, warned_turned;
};

void pxl_element_install_properties (GObjectClass *class);

/* How the element checks and follows a change while it runs. */
extern const PxlLiveMethods pxl_element_live_methods;

/* Notes what the frames are like; NULL says that there are none. */
void pxl_element_see_stream (GstPixelList *self, const PxlStream *stream);

/* Brings @self->settings up to date for the frames last seen, and warns of what
 * is unlikely to be meant. Fails if the properties do not fit those frames. */
gboolean pxl_element_update_settings (GstPixelList *self, GError **error);
