/* The base of the elements that add to the lists on a frame: pixellistblobs,
 * pixellisttrack and pixellistline. They read only metas, and so take frames of
 * any kind. */
#pragma once

#include <gst/base/gstbasetransform.h>
#include <gst/pixellist/pixellist.h>
#include <gst/pixellist/result-private.h>

#include "live.h"

typedef struct
{
  GstBaseTransform parent;
  /* Its snapshots are PxlOptionsSnapshots. */
  PxlLive *live;
  /* The size of the frames. Caps without one limit nothing. */
  gint width, height;
  gboolean warned_no_meta;
} PxlListElement;

typedef struct
{
  GstBaseTransformClass parent;

  /* At each start and stop. @close may be NULL, or be called without @open. */
  void (*open) (PxlListElement *element);
  void (*close) (PxlListElement *element);
  /* After its properties have changed while it runs. May be NULL. */
  void (*changed) (PxlListElement *element);
  /* Works on one frame. FALSE without an error
   * says that the error is on the bus already. */
  gboolean (*work) (PxlListElement *element, GstBuffer *buffer,
      const PxlOptions *options, GError **error);
} PxlListElementClass;

GType pxl_list_element_get_type (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlListElement, gst_object_unref)

/* For class_init: gives the element its pads, and the options of @step. */
void pxl_list_element_class_set_up (PxlListElementClass *class, PxlStep step,
    const gchar *type_prefix, const gchar *long_name, const gchar *description);

/* The first meta from *@index on that the source option picks, or NULL. *@index
 * becomes its number among the lists on @buffer. */
GstPixelListMeta *pxl_list_element_find_meta (
    GstBuffer *buffer, const PxlOptions *options, guint *index);

/* Takes over @result, unless that is NULL. Returns whether it was not. */
gboolean pxl_list_element_replace (GstPixelListMeta *meta, PxlResult *result);
