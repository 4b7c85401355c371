/* A mask or a fixed reference: what the user gave, and what the engine reads.
 * It is reference-counted, and may be used from any thread. Every error names
 * the property and the file. */
#pragma once

#include "frames/formats.h"

typedef enum
{
  PXL_ROLE_REFERENCE,
  PXL_ROLE_MASK,
  PXL_N_ROLES,
} PxlRole;

typedef struct PxlPicture PxlPicture;

/* From a file or a sample; NULL if given neither. Nothing is read yet. */
PxlPicture *pxl_picture_new (
    PxlRole role, const gchar *location, GstSample *sample);
PxlPicture *pxl_picture_ref (PxlPicture *picture);
void pxl_picture_unref (PxlPicture *picture);

/* What it was made from, borrowed. Both take NULL and may return it. */
const gchar *pxl_picture_get_location (const PxlPicture *picture);
GstSample *pxl_picture_get_sample (const PxlPicture *picture);

/* Reads the picture, unless it has been read since pxl_picture_unload(). */
gboolean pxl_picture_load (PxlPicture *picture, GError **error);
void pxl_picture_unload (PxlPicture *picture);

/* Its bytes for PxlSettings, made for @stream. The same GBytes comes back for
 * as long as the stream's pixels mean the same.
 *
 * The other two arguments are for a reference. With @as_rgb it is made for YUV
 * frames that are read as RGB. If some of its pixels have no value, *@defined
 * becomes a mask that leaves them out; @defined may be NULL. */
GBytes *pxl_picture_fit (PxlPicture *picture, const PxlStream *stream,
    gboolean as_rgb, GBytes **defined, GError **error);

/* Why the last fit may not be what the user meant, or NULL. Takes NULL. */
gchar *pxl_picture_get_warning (PxlPicture *picture);
