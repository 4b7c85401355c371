/* Shared by the two halves of the pixellist element: its properties, and its
 * work on the stream. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "ledger.h"
#include "pictures/picture.h"
#include "runner.h"

/* Everything that can change while playing. */
typedef struct
{
  /* Its two GBytes stay NULL here. */
  PxlSettings settings;
  gboolean post_messages;
  PxlPicture *pictures[PXL_N_ROLES];
} PxlConfig;

G_DECLARE_FINAL_TYPE (GstPixelList, pxl_element, PXL, ELEMENT, GstBaseTransform)

struct _GstPixelList
{
  GstBaseTransform parent;

  /* Under the object lock. Setters write to @staged, and frames read @live. */
  PxlConfig staged, live;
  PxlBackendChoice backend;
  gchar *device;
  /* The channel that upstream has to provide. */
  PxlChannel caps_channel;
  PxlLedger *ledger;
  gboolean running;
  /* The frames as last seen, for checking new pictures; width 0 before any. */
  PxlStream seen;

  /* Under the sink pad's stream lock. The runner is NULL while stopped. */
  PxlRunner *runner;
  PxlStream stream;
  /* What the last frame used, unless this one is the first of its caps. */
  PxlConfig used;
  gboolean is_first;
  gboolean warned_refused, warned_empty, warned_unused;
  guint64 n_frames;
};

/* @to may hold an earlier one. */
void pxl_config_copy (PxlConfig *to, const PxlConfig *from);
void pxl_config_clear (PxlConfig *config);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PxlConfig, pxl_config_clear)

void pxl_element_install_properties (GObjectClass *class);

/* Makes the staged properties live, all at once. */
void pxl_element_commit (GstPixelList *self);
