#include "messages.h"

#include <gst/pixellist/pixellist-finder.h>

#include "core/error.h"
#include "core/log.h"

GError *
pxl_error_to_gst (const GError *error)
{
  static const gint resource_codes[] = {
    [PXL_ERROR_SETTINGS] = GST_RESOURCE_ERROR_SETTINGS,
    [PXL_ERROR_NOT_FOUND] = GST_RESOURCE_ERROR_NOT_FOUND,
    [PXL_ERROR_MEMORY] = GST_RESOURCE_ERROR_NO_SPACE_LEFT,
    [PXL_ERROR_TOO_LARGE] = GST_RESOURCE_ERROR_FAILED,
    [PXL_ERROR_BUILD] = GST_RESOURCE_ERROR_FAILED,
    [PXL_ERROR_DEVICE] = GST_RESOURCE_ERROR_FAILED,
  };
  static const gint finder_codes[] = {
    [PXL_ERROR_OPTION_NAME] = GST_PIXEL_LIST_FINDER_ERROR_NAME,
    [PXL_ERROR_OPTION_TYPE] = GST_PIXEL_LIST_FINDER_ERROR_TYPE,
    [PXL_ERROR_OPTION_VALUE] = GST_PIXEL_LIST_FINDER_ERROR_VALUE,
  };

  if (error->domain != PXL_ERROR)
    return g_error_copy (error);
  if (error->code >= PXL_ERROR_OPTION_NAME)
    return g_error_new_literal (
        GST_PIXEL_LIST_FINDER_ERROR, finder_codes[error->code], error->message);
  if (error->code == PXL_ERROR_FRAME)
    return g_error_new_literal (
        GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, error->message);
  return g_error_new_literal (
      GST_RESOURCE_ERROR, resource_codes[error->code], error->message);
}

gboolean
pxl_propagate_as_gst (GError **error, GError *failure)
{
  if (!failure)
    return TRUE;
  g_propagate_error (error, pxl_error_to_gst (failure));
  g_error_free (failure);
  return FALSE;
}

GstStructure *
pxl_figures_to_structure (const PxlFigures *figures)
{
  /* clang-format off */
  return gst_structure_new ("pixellist-stats",
      "frames", G_TYPE_UINT64, figures->frames,
      "overflowed-frames", G_TYPE_UINT64, figures->overflowed_frames,
      "largest-total", G_TYPE_UINT, figures->largest_total,
      "backend", G_TYPE_STRING, figures->backend,
      "device", G_TYPE_STRING, figures->device,
      "input-path", G_TYPE_STRING, figures->input_path,
      "spot-size", G_TYPE_DOUBLE, figures->spot_size, NULL);
  /* clang-format on */
}

void
pxl_learnt_to_structure (const PxlLearnt *learnt, GstStructure *stats)
{
  /* clang-format off */
  gst_structure_set (stats,
      "motion", G_TYPE_STRING, learnt->motion,
      "max-distance", G_TYPE_DOUBLE, learnt->max_distance,
      "prediction-error", G_TYPE_DOUBLE, learnt->prediction_error,
      "steadiness", G_TYPE_DOUBLE, learnt->steadiness,
      "flow-x", G_TYPE_DOUBLE, learnt->flow_x,
      "flow-y", G_TYPE_DOUBLE, learnt->flow_y,
      "jolts", G_TYPE_UINT64, learnt->jolts, NULL);
  /* clang-format on */
}

GST_DEBUG_CATEGORY_STATIC (engine_debug);

static void
forward_engine_log (const gchar *file, const gchar *function, gint line,
    const gchar *format, va_list arguments)
{
  gst_debug_log_valist (engine_debug, GST_LEVEL_DEBUG, file, function, line,
      NULL, format, arguments);
}

static gpointer
start_forwarding (gpointer unused)
{
  GST_DEBUG_CATEGORY_INIT (engine_debug, "pixellistengine", 0,
      "pixel list devices, programs and memory");
  pxl_log_set_func (forward_engine_log);
  return NULL;
}

void
pxl_forward_log (void)
{
  static GOnce once = G_ONCE_INIT;

  g_once (&once, start_forwarding, NULL);
}
