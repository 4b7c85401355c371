/* A mask or a fixed reference, as the user gave it and as the engine reads it.
 * Reference-counted; any thread. */
#pragma once

#include "frames/formats.h"

typedef enum
{
  PXL_ROLE_REFERENCE,
  PXL_ROLE_MASK,
  PXL_N_ROLES,
} PxlRole;

typedef struct PxlPicture PxlPicture;

/* From a file or a sample. NULL if given neither. Decodes nothing yet. */
PxlPicture *pxl_picture_new (
    PxlRole role, const gchar *location, GstSample *sample);

/* Both take NULL. */
PxlPicture *pxl_picture_ref (PxlPicture *picture);
void pxl_picture_unref (PxlPicture *picture);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlPicture, pxl_picture_unref)

/* What it was made from, borrowed, or NULL. */
const gchar *pxl_picture_get_location (const PxlPicture *picture);
GstSample *pxl_picture_get_sample (const PxlPicture *picture);

/* Decodes it, afresh. Errors name the property and the file. */
gboolean pxl_picture_load (PxlPicture *picture, GError **error);

/* Its bytes for PxlSettings, for frames of @stream's format and size. The same
 * GBytes comes back for as long as those stay the same. */
GBytes *pxl_picture_fit (
    PxlPicture *picture, const PxlStream *stream, GError **error);
