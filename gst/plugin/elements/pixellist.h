/* Shared by the three files of the pixellist element: its properties, the
 * checks of those against the frames, and its work on the stream. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "results/tracker.h"
#include "pictures/picture.h"
#include "session.h"
#include "settings/live.h"

/* A snapshot of the element's properties. */
typedef struct
{
  PxlSnapshot parent;
  /* Its two GBytes stay NULL here: they are made from @pictures. */
  PxlSettings settings;
  PxlPicture *pictures[PXL_N_ROLES];
  gboolean post_messages;
  PxlBackendChoice backend;
  const gchar *device;
} PxlConfig;

typedef enum
{
  PXL_WARNING_NOTHING,
  PXL_WARNING_EVERYTHING,
  PXL_WARNING_NO_EFFECT,
  PXL_WARNING_MASK,
  PXL_N_WARNINGS,
} PxlWarning;

G_DECLARE_FINAL_TYPE (GstPixelList, pxl_element, PXL, ELEMENT, GstBaseTransform)

struct _GstPixelList
{
  GstBaseTransform parent;
  PxlLive *live;

  /* Under the object lock. */
  PxlResultTracker *tracker;
  /* The frames as last seen, for checking changes; of width 0 before any. */
  PxlStream seen;

  /* Under the sink pad's stream lock. The session is NULL while stopped. */
  PxlSession *session;
  PxlStream stream;
  guint64 n_frames;
  /* Since the start or a flush. */
  gboolean is_first_frame;
  /* The mask that came with the last frame, or NULL. */
  PxlPicture *frame_mask;
  /* The settings for frames like @seen, which own their GBytes, and the
   * snapshot that they were made from. That is NULL when they are out of
   * date. */
  PxlSettings settings;
  PxlSnapshot *settings_source;
  gboolean warned[PXL_N_WARNINGS], warned_old_channel, warned_turned;
};

void pxl_element_install_properties (GObjectClass *class);

/* How the element checks and follows a change while it runs. */
extern const PxlLiveMethods pxl_element_live_methods;

/* Reads the snapshot's pictures afresh, as each start does. */
gboolean pxl_element_load_pictures (const PxlConfig *config, GError **error);

/* Notes what the frames are like; NULL says that there are none. */
void pxl_element_see_stream (GstPixelList *self, const PxlStream *stream);

/* Notes the frame's own @mask, which may be NULL. */
void pxl_element_see_frame_mask (GstPixelList *self, GstSample *mask);

/* Brings @self->settings up to date for the frames last seen, and warns of what
 * is unlikely to be meant. Fails if the properties do not fit those frames. */
gboolean pxl_element_update_settings (GstPixelList *self, GError **error);
