#include "detect.h"

#include "objects/choices.h"
#include "spots/choices.h"

PxlSettings
pxl_choose_settings (const PxlOptions *options)
{
  PxlSettings settings = options->settings;

  if (settings.detect == PXL_DETECT_SPOTS)
    pxl_choose_for_spots (&settings, options);
  else if (settings.detect == PXL_DETECT_OBJECTS)
    pxl_choose_for_objects (&settings, options);
  return settings;
}

PxlBlobSettings
pxl_choose_blob_settings (const PxlOptions *options, const PxlResult *list)
{
  PxlBlobSettings settings = options->blobs;

  if (list->flags & PXL_RESULT_OF_SPOTS)
    pxl_choose_spot_blobs (&settings, options, list->spots);
  else if (list->flags & PXL_RESULT_OF_OBJECTS)
    pxl_choose_object_blobs (&settings, options, list->object_size);
  return settings;
}

PxlLinkSettings
pxl_choose_link_settings (const PxlOptions *options, const PxlResult *list)
{
  PxlLinkSettings settings = pxl_options_get_link_settings (options);

  if (list->flags & PXL_RESULT_OF_OBJECTS)
    pxl_choose_object_links (&settings, options);
  return settings;
}
