#include "fit.h"

#include "core/error.h"

gboolean
pxl_pictures_load (PxlPicture *const *pictures, GError **error)
{
  for (guint role = 0; role < PXL_N_ROLES; role++) {
    if (!pictures[role])
      continue;
    pxl_picture_unload (pictures[role]);
    if (!pxl_picture_load (pictures[role], error))
      return FALSE;
  }
  return TRUE;
}

gboolean
pxl_pictures_check (
    PxlPicture *const *pictures, const PxlSettings *settings, GError **error)
{
  if (settings->reference == PXL_REFERENCE_FIXED &&
      !pictures[PXL_ROLE_REFERENCE])
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "reference=fixed needs an image. "
        "Set reference-location or reference-sample.");
  return TRUE;
}

gboolean
pxl_pictures_fit (PxlPicture *const *pictures, const PxlStream *stream,
    PxlSettings *settings, GError **error)
{
  PxlPicture *mask = pictures[PXL_ROLE_MASK];
  PxlPicture *reference = pictures[PXL_ROLE_REFERENCE];
  g_autoptr (GBytes) defined = NULL;

  if (!pxl_settings_check (settings, &stream->shape, &stream->yuv, error) ||
      !pxl_pictures_check (pictures, settings, error))
    return FALSE;
  if (mask &&
      !(settings->mask = pxl_picture_fit (mask, stream, FALSE, NULL, error)))
    return FALSE;
  if (settings->reference != PXL_REFERENCE_FIXED)
    return TRUE;
  settings->fixed_reference = pxl_picture_fit (reference, stream,
      pxl_settings_convert_to_rgb (settings, &stream->yuv), &defined, error);
  pxl_mask_narrow (&settings->mask, defined);
  return settings->fixed_reference != NULL;
}
